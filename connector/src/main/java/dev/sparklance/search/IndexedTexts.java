package dev.sparklance.search;

import dev.sparklance.engine.index.IndexDefinition;
import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.engine.index.TextIndex;
import dev.sparklance.engine.index.TextQuery;
import dev.sparklance.engine.index.WordCounts;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.RowFetcher;
import java.io.Serializable;
import java.util.List;
import java.util.function.LongPredicate;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** The rows that a text search finds through an index, on the driver. */
final class IndexedTexts {
  private static final int ROWS_PER_CHECK = 2048;

  /** How many times more rows are checked for a phrase after too few had it. */
  private static final int GROWTH = 8;

  private record Candidates(List<SearchHit> hits) implements Serializable {}

  private final TextColumn column;
  private final TextQuery query;
  private final TextIndex index;
  private final List<WordCounts> counts;
  private final Bm25 totals;

  IndexedTexts(TextColumn column, TextQuery query, TextIndex index) {
    this.column = column;
    this.query = query;
    this.index = index;
    counts = index.count(query);
    totals = counts.stream().map(Bm25::of).reduce(Bm25.ofNoRows(query), Bm25::plus);
  }

  Bm25 totals() {
    return totals;
  }

  void score(Bm25 table, int k, BestHits best) {
    LongPredicate allowed = column.allowedIn(Split.of(index.entry().covered()));
    // Lance is trusted only with a phrase without slop.
    boolean positions =
        query.matching().slop() == 0
            && Boolean.TRUE.equals(column.index().options().get(IndexDefinition.POSITIONS));
    if (query.phrase() && positions) {
      allowed = allowed.and(index.withPhrase(query)::contains);
    }
    // Under a stable row id, one segment may have the phrase in a text that another has replaced.
    boolean exact =
        !query.phrase()
            || (positions
                && (index.entry().segments().size() == 1
                    || !index.entry().snapshot().capabilities().keepsRowIds()));
    (exact ? top(table, allowed, k) : topWithPhrase(table, allowed, k)).forEach(best::add);
  }

  private List<SearchHit> top(Bm25 table, LongPredicate allowed, int k) {
    BestHits best = BestHits.highest(k);
    for (WordCounts part : counts) {
      table.score(
          query,
          part,
          hit -> {
            if (allowed.test(hit.rowId())) {
              best.add(hit);
            }
          });
    }
    return best.toList();
  }

  /** Reads the rows that have all the words, the best first, until enough have the phrase. */
  private List<SearchHit> topWithPhrase(Bm25 table, LongPredicate allowed, int k) {
    BestHits best = BestHits.highest(k);
    TextColumn shippedColumn = column;
    TextQuery shippedQuery = query;
    int checked = 0;
    for (long wanted = Math.max(k, ROWS_PER_CHECK); !best.isFull(); wanted *= GROWTH) {
      List<SearchHit> ranked = top(table, allowed, (int) Math.min(wanted, Integer.MAX_VALUE));
      List<SearchHit> fresh = ranked.subList(checked, ranked.size());
      (fresh.size() <= ROWS_PER_CHECK
              ? SearchLocation.IN_THIS_THREAD
              : SearchLocation.OVER_EXECUTORS)
          .run(
              HitScan.chunks(fresh, ROWS_PER_CHECK * GROWTH).map(Candidates::new).toList(),
              some -> withPhrase(shippedColumn, shippedQuery, some.hits()),
              best);
      checked = ranked.size();
      if (checked < wanted) {
        break;
      }
    }
    return best.toList();
  }

  private static List<SearchHit> withPhrase(
      TextColumn column, TextQuery query, List<SearchHit> hits) {
    RowFetcher fetcher = new RowFetcher(column.all());
    Roaring64NavigableMap rowIds = new Roaring64NavigableMap();
    column
        .find(
            query,
            visitor ->
                HitScan.chunks(hits, ROWS_PER_CHECK)
                    .forEach(
                        some ->
                            fetcher.forEachRow(
                                some.stream().map(SearchHit::rowId).toList(), visitor)))
        .forEach(found -> rowIds.or(found.withPhrase()));
    return hits.stream().filter(hit -> rowIds.contains(hit.rowId())).toList();
  }
}
