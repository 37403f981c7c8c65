package dev.sparklance.engine.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sparklance.storage.Location;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.UUID;
import org.lance.Dataset;
import org.lance.index.IndexOptions;
import org.lance.index.IndexType;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Texts that are in no index. Building one in memory is the only way to have lance-core split them
 * into words.
 *
 * @param texts in UTF-8
 * @param rowIds the row of each text
 * @param index says how words are split
 */
public record TextScratch(
    TableRef table, IndexDefinition index, List<byte[]> texts, List<Long> rowIds) {

  /**
   * What was found for a query.
   *
   * @param withPhrase the rows that have the phrase, if one was asked for
   */
  public record Found(List<WordCounts> counts, Roaring64NavigableMap withPhrase) {}

  private interface Reading<T> {
    T of(Dataset dataset, List<TextPart> parts) throws Exception;
  }

  /** The one text of this scratch, as a query. */
  TextQuery asQuery(TextMatching matching) {
    return read(
        matching.slop() > 0,
        (dataset, parts) -> {
          List<String> words = new ArrayList<>();
          List<int[]> places = new ArrayList<>();
          for (TextPart part : parts) {
            words.addAll(part.dictionary().words());
            for (String word :
                matching.slop() > 0 ? part.dictionary().words() : List.<String>of()) {
              places.addAll(WordPositions.of(part, word).values());
            }
          }
          return new TextQuery(new String(texts.get(0), UTF_8), words, places, matching);
        });
  }

  public Found find(TextQuery query) {
    return read(
        query.phrase(),
        (dataset, parts) -> {
          List<WordCounts> counts = new ArrayList<>();
          Roaring64NavigableMap withPhrase = new Roaring64NavigableMap();
          for (TextPart part : parts) {
            counts.add(part.count(query));
            if (query.matching().slop() > 0) {
              WordPositions.forEachWithPhrase(part, query, withPhrase::addLong);
            }
          }
          if (query.phrase() && query.matching().slop() == 0 && !parts.isEmpty()) {
            query.forEachRowWithPhrase(
                dataset, IndexScratch.COLUMN, place -> withPhrase.addLong(rowIdAt(place)));
          }
          return new Found(counts, withPhrase);
        });
  }

  private long rowIdAt(long place) {
    return rowIds.get((int) place);
  }

  private <T> T read(boolean positions, Reading<T> reading) {
    // Unlike memory://, this store is the same for each call that names it.
    Location location = new Location("shared-memory", "spark-lance", "/" + UUID.randomUUID());
    TableRef scratch = new TableRef(table.name(), location, StorageOptions.NONE);
    IndexOptions options =
        IndexOptions.builder(
                List.of(IndexScratch.COLUMN),
                IndexType.INVERTED,
                IndexWriter.params(index.with(IndexDefinition.POSITIONS, positions)))
            .build();
    return table.call(
        "search",
        () -> {
          try (Dataset dataset = IndexScratch.ofTexts(texts, location.uri())) {
            Location folder = IndexFiles.folder(scratch, dataset.createIndex(options).uuid());
            return reading.of(dataset, TextPart.all(scratch, folder, this::rowIdAt).orElseThrow());
          } finally {
            Dataset.drop(location.uri(), new HashMap<>());
          }
        });
  }
}
