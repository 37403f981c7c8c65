package dev.sparklance.benchmarks;

import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.expr;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A MERGE of whole rows, 1% as many as the source has, scattered over all of it. Half of them
 * replace a row, with {@code column} set to {@code newValue}, and half have new keys.
 */
record Upsert(List<String> keys, String column, String newValue) {
  private static final long ABOVE_EVERY_KEY = 1_000_000_000L;

  /** Puts a round's changes in memory, once for all formats, so that making them is not timed. */
  Step cacheChanges() {
    return Step.action(
        (table, round) -> {
          String view = table.source().view() + "_changes_" + round;
          if (!table.spark().catalog().tableExists(view)) {
            Dataset<Row> changes =
                changes(table.spark().table(table.source().view()), round).cache();
            changes.count();
            changes.createOrReplaceTempView(view);
          }
        });
  }

  /** Spark alone joins the changes to just the rows that they replace. */
  Floors floors() {
    return Floors.ofMerge(
        Read.query(
            "SELECT /*+ MERGE(t) */ s.* FROM (SELECT * FROM ${source}_changes_${round} WHERE %s < %d) t FULL JOIN ${source}_changes_${round} s ON %s"
                .formatted(keys.get(0), ABOVE_EVERY_KEY, sameKey())),
        keys);
  }

  Step merge() {
    return Step.statement(
        "MERGE INTO ${table} t USING ${source}_changes_${round} s ON "
            + sameKey()
            + " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
  }

  private String sameKey() {
    return keys.stream().map(key -> "t." + key + " = s." + key).collect(joining(" AND "));
  }

  private Dataset<Row> changes(Dataset<Row> source, int round) {
    // Each round takes two of 200 buckets: one keeps its keys, and the other gets new ones.
    String bucket = "pmod(xxhash64(%s), 200)".formatted(String.join(", ", keys));
    String key = keys.get(0);
    String newKey = "%s + %d".formatted(key, (round + 1) * ABOVE_EVERY_KEY);
    return source
        .where("%s div 2 = %d".formatted(bucket, round % 100))
        .withColumn(key, expr("if(%s %% 2 = 0, %s, %s)".formatted(bucket, key, newKey)))
        .withColumn(column, expr(newValue));
  }
}
