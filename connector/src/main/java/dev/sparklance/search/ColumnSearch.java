package dev.sparklance.search;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexDefinition;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.engine.index.Postings;
import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.engine.index.TextIndex;
import dev.sparklance.engine.index.TextMatching;
import dev.sparklance.engine.index.TextQuery;
import dev.sparklance.engine.index.WordCounts;
import dev.sparklance.error.Refusal;
import dev.sparklance.index.IndexColumns;
import dev.sparklance.index.IndexRequest;
import dev.sparklance.scan.TableState;
import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.SplitReader;
import dev.sparklance.schema.LanceTypeNames;
import dev.sparklance.spark.Cluster;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * A search of one column for words or a phrase, ranked by BM25. The word counts are those of all
 * the version's rows, so a row's score depends on neither the filter nor what is indexed.
 *
 * @param index the column's index, if it covers any row
 */
record ColumnSearch(TextColumn column, Optional<TextIndex> index) {
  static ColumnSearch of(TableState table, Field column, RowFilter filter) {
    Snapshot snapshot = table.snapshot();
    if (!IndexColumns.isText(column)) {
      throw Refusal.invalidType(
          snapshot.table(),
          "column '%s' is %s, which has no words to search. Give a plain string column."
              .formatted(column.getName(), LanceTypeNames.describe(column)));
    }
    Optional<IndexEntry> entry = SearchedColumn.index(snapshot, column, IndexEntry::isText);
    IndexDefinition definition =
        entry.map(IndexEntry::definition).orElse(IndexRequest.plainText(column.getName()));
    return new ColumnSearch(
        new TextColumn(filter.read(table, column), definition, filter),
        entry.filter(SearchedColumn::isUsable).flatMap(TextIndex::open));
  }

  List<SearchHit> find(String text, TextMatching matching, int k) {
    TextQuery query = column.query(text, matching);
    if (query.words().isEmpty()) {
      return List.of();
    }
    List<Split> rest = unindexed();
    Optional<IndexedTexts> indexed = index.map(found -> new IndexedTexts(column, query, found));
    Bm25 totals = indexed.map(IndexedTexts::totals).orElse(Bm25.ofNoRows(query));
    BestHits best = BestHits.highest(k);
    if (!rest.isEmpty()) {
      try (UnindexedTexts unindexed = new UnindexedTexts(column, query, rest)) {
        Bm25 own = unindexed.totals();
        totals = totals.plus(own);
        if (own.mayMatch(query)) {
          unindexed.score(totals, k, best);
        }
      }
    }
    if (indexed.isPresent() && indexed.get().totals().mayMatch(query)) {
      indexed.get().score(totals, k, best);
    }
    return best.toList();
  }

  /** The rows that have any word of a text, whatever the filter. */
  Roaring64NavigableMap rowsWith(String text) {
    TextQuery query = column.query(text, TextMatching.ANY_WORD);
    if (query.words().isEmpty()) {
      return new Roaring64NavigableMap();
    }
    Roaring64NavigableMap rows =
        rowsOf(index.stream().flatMap(found -> found.count(query).stream()));
    TextColumn shipped = column;
    Cluster.map(
            unindexed(),
            split ->
                rowsOf(
                    shipped
                        .find(
                            query, visitor -> SplitReader.forEachRow(shipped.all(), split, visitor))
                        .stream()
                        .flatMap(found -> found.counts().stream())))
        .forEach(rows::or);
    return rows;
  }

  @Override
  public String toString() {
    return column.index().column().get(0)
        + (index.isEmpty() ? " without an index" : " through index " + column.index().name());
  }

  private List<Split> unindexed() {
    ScanPlanner planner = new ScanPlanner(column.all());
    return index
        .map(found -> planner.planFragments(found.entry().uncovered()))
        .orElseGet(planner::planAll);
  }

  private static Roaring64NavigableMap rowsOf(Stream<WordCounts> parts) {
    Roaring64NavigableMap rows = new Roaring64NavigableMap();
    parts.forEach(
        part -> {
          for (Postings word : part.postings()) {
            for (Postings.Cursor at = word.cursor(); at.text() != Postings.END; at.next()) {
              if (part.rows().lengths()[at.text()] > 0) {
                rows.addLong(part.rows().rowId(at.text()));
              }
            }
          }
        });
    return rows;
  }
}
