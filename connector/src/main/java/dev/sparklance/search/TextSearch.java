package dev.sparklance.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sparklance.engine.DataFragment;
import dev.sparklance.engine.IndexDefinition;
import dev.sparklance.engine.IndexEntry;
import dev.sparklance.engine.SearchHit;
import dev.sparklance.engine.SearchScan;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.index.FragmentGroup;
import dev.sparklance.index.IndexColumns;
import dev.sparklance.index.IndexRequest;
import dev.sparklance.option.SearchSettings;
import dev.sparklance.option.Setting;
import dev.sparklance.option.Settings;
import dev.sparklance.read.ReadSpec;
import dev.sparklance.read.RowFetcher;
import dev.sparklance.read.Split;
import dev.sparklance.read.SplitPlanner;
import dev.sparklance.read.SplitReader;
import dev.sparklance.read.TableState;
import dev.sparklance.schema.LanceTypeNames;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * A search for words or a phrase, ranked by BM25. Lance's own search of rows outside an index finds
 * no phrases, and with no index at all it splits words in another way, so there tasks build a small
 * index in memory.
 *
 * @param texts reads the column and the row id
 * @param index says how words are split
 * @param covered the fragments to search through the index
 * @param rest the others, for each task; only if there is an index to lend its word counts
 * @param splits all rows, if there is none
 */
record TextSearch(
    ReadSpec texts,
    IndexDefinition index,
    RowFilter filter,
    List<Integer> covered,
    List<FragmentGroup> rest,
    List<Split> splits)
    implements Serializable {
  private static final int CANDIDATES_PER_CHECK = 2048;
  private static final long BYTES_PER_SCRATCH_INDEX = 32 << 20;
  private static final int BYTES_PER_ROW = 32;

  static TextSearch of(TableState table, Setting<String> columnSetting, RowFilter filter) {
    Snapshot snapshot = table.snapshot();
    Field column =
        SearchedColumn.of(table, columnSetting, "string", IndexColumns::isText, IndexEntry::isText);
    if (!IndexColumns.isText(column)) {
      throw snapshot
          .table()
          .refusal(
              "column '%s' is %s, which has no words to search. Give a plain string column."
                  .formatted(column.getName(), LanceTypeNames.describe(column)));
    }
    if (table.options().get(SearchSettings.QUERY).isBlank()) {
      throw snapshot
          .table()
          .refusal(
              "the query for column '%s' is empty. Give the words to search for."
                  .formatted(column.getName()));
    }
    ReadSpec texts = filter.read(table, column);
    Optional<IndexEntry> entry = SearchedColumn.index(snapshot, column, IndexEntry::isText);
    IndexDefinition index =
        entry.map(IndexEntry::definition).orElse(IndexRequest.plainText(column.getName()));
    // Searching chosen fragments, lance-core misses the rows in all segments but one.
    if (entry
        .filter(SearchedColumn::isUsable)
        .filter(found -> found.segments().size() == 1)
        .isEmpty()) {
      return new TextSearch(
          texts, index, filter, List.of(), List.of(), new SplitPlanner(texts).planAll());
    }
    if (table.options().get(SearchSettings.PHRASE)
        && !Boolean.TRUE.equals(index.options().get(IndexDefinition.POSITIONS))) {
      return new TextSearch(
          texts, index, filter, List.of(), FragmentGroup.deal(snapshot.fragments()), List.of());
    }
    return new TextSearch(
        texts,
        index,
        filter,
        entry.get().covered().stream().map(DataFragment::id).toList(),
        FragmentGroup.deal(entry.get().uncovered()),
        List.of());
  }

  List<SearchHit> find(int k) {
    BestHits best = BestHits.highest(k);
    if (!covered.isEmpty()) {
      if (filter.rowIds() == null) {
        throughIndex(OptionalLong.of(k), best);
      }
      // Rows that are gone, or that Spark's filter rejects, may take up places within a limit.
      if (!best.isFull()) {
        throughIndex(OptionalLong.empty(), best);
      }
    }
    Spread.OVER_EXECUTORS.run(rest, group -> besideIndex(group.ids(), k), best);
    Spread.OVER_EXECUTORS.run(splits, split -> withoutIndex(split, k), best);
    return best.toList();
  }

  @Override
  public String toString() {
    return "%s in %s %s"
        .formatted(
            isPhrase() ? "phrase" : "words",
            index.column().get(0),
            covered.isEmpty() && rest.isEmpty()
                ? "without an index"
                : "through index " + index.name());
  }

  private void throughIndex(OptionalLong limit, BestHits best) {
    SearchScan scan = scan(rest.isEmpty() ? null : covered);
    if (isPhrase()) {
      scan.withPhrase(query(), limit, filter.into(best));
    } else {
      scan.withAnyWord(query(), limit, filter.into(best));
    }
  }

  private List<SearchHit> besideIndex(List<Integer> fragments, int k) {
    BestHits best = BestHits.highest(k);
    // Outside an index, lance-core fails on a query that has no words, and so cannot find itself.
    if (SearchScan.among(
            texts.snapshot().table(), List.of(query().getBytes(UTF_8)), index, query(), false)
        .isEmpty()) {
      return best.toList();
    }
    if (!isPhrase()) {
      scan(fragments).withAnyWord(query(), OptionalLong.empty(), filter.into(best));
      return best.toList();
    }
    BestHits candidates = BestHits.highest(Integer.MAX_VALUE);
    scan(fragments).withAllWords(query(), filter.into(candidates));
    Iterator<List<SearchHit>> bestFirst =
        HitScan.chunks(candidates.toList(), CANDIDATES_PER_CHECK).iterator();
    while (!best.isFull() && bestFirst.hasNext()) {
      List<SearchHit> some = bestFirst.next();
      List<byte[]> values = new ArrayList<>();
      new RowFetcher(texts)
          .forEachRow(some.stream().map(SearchHit::rowId).toList(), row -> values.add(bytes(row)));
      among(values).forEach(hit -> best.add(some.get((int) hit.rowId())));
    }
    return best.toList();
  }

  private List<SearchHit> withoutIndex(Split split, int k) {
    BestHits best = BestHits.highest(k);
    List<Long> rowIds = new ArrayList<>();
    List<byte[]> values = new ArrayList<>();
    AtomicLong held = new AtomicLong();
    Runnable search =
        () -> {
          among(values)
              .forEach(hit -> best.add(new SearchHit(rowIds.get((int) hit.rowId()), hit.value())));
          rowIds.clear();
          values.clear();
          held.set(0);
        };
    SplitReader.forEachRow(
        texts,
        split,
        row -> {
          if (!row.isNullAt(0) && filter.allows(row.getLong(1))) {
            byte[] value = bytes(row);
            rowIds.add(row.getLong(1));
            values.add(value);
            if (held.addAndGet((long) value.length + BYTES_PER_ROW) >= BYTES_PER_SCRATCH_INDEX) {
              search.run();
            }
          }
        });
    search.run();
    return best.toList();
  }

  private List<SearchHit> among(List<byte[]> values) {
    return SearchScan.among(texts.snapshot().table(), values, index, query(), isPhrase());
  }

  private SearchScan scan(@Nullable List<Integer> fragments) {
    return new SearchScan(
        texts.snapshot(),
        index.column().get(0),
        fragments,
        filter.pushed(),
        texts.options().get(Settings.USE_INDEX));
  }

  private static byte[] bytes(InternalRow row) {
    return row.isNullAt(0) ? new byte[0] : row.getUTF8String(0).makeValid().copy().getBytes();
  }

  private String query() {
    return texts.options().get(SearchSettings.QUERY);
  }

  private boolean isPhrase() {
    return texts.options().get(SearchSettings.PHRASE);
  }
}
