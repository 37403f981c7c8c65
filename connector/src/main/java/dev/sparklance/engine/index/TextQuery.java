package dev.sparklance.engine.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sparklance.storage.TableRef;
import dev.sparklance.table.ColumnNames;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.Dataset;
import org.lance.ipc.FullTextQuery;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/**
 * What a text search looks for.
 *
 * @param words the distinct words of {@code text}, as the index stores them
 * @param places for a phrase with slop, the positions of each of them in {@code text}
 */
public record TextQuery(String text, List<String> words, List<int[]> places, TextMatching matching)
    implements Serializable {
  /** Splits a text as an index does. */
  public static TextQuery of(
      TableRef table, IndexDefinition index, String text, TextMatching matching) {
    return new TextScratch(table, index, List.of(text.getBytes(UTF_8)), List.of(0L))
        .asQuery(matching);
  }

  public boolean phrase() {
    return matching.phrase();
  }

  /**
   * Whether a text has the phrase, given the positions of each word in it. lance-core 7 tries only
   * one way to place the words, and misses some phrases of three.
   */
  boolean isWithinSlop(List<int[]> positions) {
    int[][] inOrder =
        IntStream.range(0, words.size())
            .boxed()
            .flatMap(
                word -> Arrays.stream(places.get(word)).mapToObj(place -> new int[] {place, word}))
            .sorted(Comparator.comparingInt(placed -> placed[0]))
            .toArray(int[][]::new);
    // Where the phrase would start, were there no other words so far, for each way to match so far.
    int[] starts = null;
    for (int[] placed : inOrder) {
      int[] before = starts;
      starts =
          Arrays.stream(positions.get(placed[1]))
              .map(position -> position - placed[0])
              .filter(start -> before == null || follows(before, start))
              .toArray();
    }
    return starts != null && starts.length > 0;
  }

  private boolean follows(int[] sorted, int start) {
    int found = Arrays.binarySearch(sorted, start);
    return found >= 0 || (found < -1 && start - sorted[-found - 2] <= matching.slop());
  }

  /** Asks the column's index, which must have positions. */
  void forEachRowWithPhrase(Dataset dataset, String column, LongConsumer rowIds) throws Exception {
    ScanOptions options =
        new ScanOptions.Builder()
            .columns(List.of("_score"))
            .withRowId(true)
            .fullTextQuery(FullTextQuery.phrase(text, column))
            .build();
    try (LanceScanner scanner = dataset.newScan(options);
        ArrowReader batches = scanner.scanBatches()) {
      while (batches.loadNextBatch()) {
        UInt8Vector ids = (UInt8Vector) batches.getVectorSchemaRoot().getVector(ColumnNames.ROW_ID);
        for (int row = 0; row < ids.getValueCount(); row++) {
          rowIds.accept(ids.get(row));
        }
      }
    }
  }
}
