package dev.sparklance.search;

import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.engine.index.TextQuery;
import dev.sparklance.engine.index.TextScratch;
import dev.sparklance.engine.index.WordCounts;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.SplitReader;
import dev.sparklance.spark.Shipped;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.StorageLevel;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * The rows that a text search has no index for. One job counts their words, and executors keep the
 * counts for a second, which scores them once the whole table's are known.
 */
final class UnindexedTexts implements AutoCloseable {
  private record Counted(Split split, List<WordCounts> counts, Roaring64NavigableMap withPhrase)
      implements Serializable {}

  private final TextColumn column;
  private final TextQuery query;
  private final JavaRDD<Shipped> counted;

  UnindexedTexts(TextColumn column, TextQuery query, List<Split> splits) {
    this.column = column;
    this.query = query;
    counted =
        JavaSparkContext.fromSparkContext(SparkSession.active().sparkContext())
            .parallelize(splits.stream().map(Shipped::new).toList(), splits.size())
            .map(split -> new Shipped(count(column, query, (Split) split.open())))
            .persist(StorageLevel.MEMORY_AND_DISK());
  }

  Bm25 totals() {
    Bm25 none = Bm25.ofNoRows(query);
    return counted
        .map(
            each ->
                new Shipped(
                    ((Counted) each.open())
                        .counts().stream().map(Bm25::of).reduce(none, Bm25::plus)))
        .collect()
        .stream()
        .map(totals -> (Bm25) totals.open())
        .reduce(none, Bm25::plus);
  }

  void score(Bm25 table, int k, BestHits best) {
    TextColumn shippedColumn = column;
    TextQuery shippedQuery = query;
    counted
        .map(
            each ->
                new Shipped(score(shippedColumn, shippedQuery, (Counted) each.open(), table, k)))
        .collect()
        .forEach(hits -> List.of((SearchHit[]) hits.open()).forEach(best::add));
  }

  @Override
  public void close() {
    counted.unpersist(false);
  }

  private static Counted count(TextColumn column, TextQuery query, Split split) {
    Counted counted = new Counted(split, new ArrayList<>(), new Roaring64NavigableMap());
    for (TextScratch.Found found :
        column.find(query, visitor -> SplitReader.forEachRow(column.all(), split, visitor))) {
      counted.counts().addAll(found.counts());
      counted.withPhrase().or(found.withPhrase());
    }
    return counted;
  }

  private static SearchHit[] score(
      TextColumn column, TextQuery query, Counted counted, Bm25 table, int k) {
    BestHits best = BestHits.highest(k);
    LongPredicate allowed = column.allowedIn(counted.split());
    for (WordCounts counts : counted.counts()) {
      table.score(
          query,
          counts,
          hit -> {
            if (allowed.test(hit.rowId())
                && (!query.phrase() || counted.withPhrase().contains(hit.rowId()))) {
              best.add(hit);
            }
          });
    }
    return best.toList().toArray(SearchHit[]::new);
  }
}
