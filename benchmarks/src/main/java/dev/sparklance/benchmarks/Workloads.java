package dev.sparklance.benchmarks;

import static dev.sparklance.benchmarks.Source.LINEITEM;
import static dev.sparklance.benchmarks.Source.VECTORS;
import static dev.sparklance.benchmarks.Step.query;
import static dev.sparklance.benchmarks.Step.statement;
import static dev.sparklance.benchmarks.Target.timesIcebergAndDelta;
import static dev.sparklance.benchmarks.Target.timesParquet;
import static dev.sparklance.benchmarks.Workload.change;
import static dev.sparklance.benchmarks.Workload.read;
import static dev.sparklance.benchmarks.Workload.write;

import java.util.List;
import java.util.stream.Stream;

/** What the benchmark measures. */
final class Workloads {
  private static final Step SCAN = new FullScan();

  private static final Step Q1 =
      query(
          """
          SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice),
                 sum(l_extendedprice * (1 - l_discount)),
                 sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)),
                 avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)
          FROM ${table}
          WHERE l_shipdate <= DATE '1998-12-01' - INTERVAL 90 DAYS
          GROUP BY l_returnflag, l_linestatus
          ORDER BY l_returnflag, l_linestatus
          """);

  private static final Step Q6 =
      query(
          """
          SELECT sum(l_extendedprice * l_discount)
          FROM ${table}
          WHERE l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01'
            AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24
          """);

  private static final Step LOOKUP =
      query(round -> "SELECT * FROM ${table} WHERE l_orderkey = " + Keys.orders(1, round));

  private static final Step UNSORTED_LOOKUP =
      query(round -> "SELECT * FROM ${table} WHERE l_partkey = " + Keys.part(round));

  private static final Step FETCH_BLOBS =
      query(
          round ->
              "SELECT id, crc32(payload) FROM ${table} WHERE id IN ("
                  + Keys.blobs(20, round)
                  + ")");

  private static final Step FETCH =
      query(round -> "SELECT * FROM ${table} WHERE id IN (" + Keys.vectors(100, round) + ")");

  private static final Step UPDATE =
      statement(round -> "UPDATE ${table} SET l_quantity = l_quantity + 1" + hundredItems(round));

  private static final Step DELETE =
      statement(round -> "DELETE FROM ${table}" + hundredItems(round));

  private static final Upsert ITEMS =
      new Upsert(List.of("l_orderkey", "l_linenumber"), "l_quantity", "l_quantity + 1");

  private static final Upsert EMBEDDINGS =
      new Upsert(List.of("id"), "embedding", "reverse(embedding)");

  private static final List<Workload> OF_ROWS =
      List.of(
          write("write lineitem", LINEITEM, timesParquet(1.3)),
          write("write vectors", VECTORS, timesParquet(6)),
          read("scan lineitem", LINEITEM, timesParquet(1.3), SCAN),
          read("scan vectors", VECTORS, timesParquet(1.3), SCAN),
          read("TPC-H Q1", LINEITEM, timesParquet(1.0), Q1),
          read("TPC-H Q6", LINEITEM, timesParquet(1.4), Q6),
          read("lookup by a sorted, unindexed key", LINEITEM, timesParquet(3), LOOKUP),
          read("lookup by an unsorted, unindexed key", LINEITEM, timesParquet(3), UNSORTED_LOOKUP),
          read("fetch 100 vectors by id", VECTORS, timesParquet(5), FETCH),
          change("upsert 1% of lineitem", LINEITEM, timesIcebergAndDelta(2), ITEMS.merge())
              .beforeEachRound(ITEMS.cacheChanges()),
          change("upsert 1% of the vectors", VECTORS, timesIcebergAndDelta(5), EMBEDDINGS.merge())
              .beforeEachRound(EMBEDDINGS.cacheChanges()),
          change("update 100 rows by key", LINEITEM, timesIcebergAndDelta(3), UPDATE),
          change("delete 100 rows by key", LINEITEM, timesIcebergAndDelta(3), DELETE),
          change(
                  "100 small streaming commits",
                  LINEITEM,
                  timesIcebergAndDelta(2),
                  SmallCommits.STREAM)
              .after(SmallCommits.WRITE_INPUT),
          change("scan after 20 upserts", LINEITEM, timesIcebergAndDelta(1.3), SCAN)
              .after(ITEMS.cacheChanges().then(ITEMS.merge()).times(20)));

  private static final List<Workload> OF_BLOBS =
      List.of(
          write("write 2,000 blobs of 1 MB", Source.BLOBS, timesParquet(1.5)),
          read("fetch 20 blobs by id", Source.BLOBS, timesParquet(10), FETCH_BLOBS));

  static final List<Workload> ALL =
      Stream.of(OF_ROWS, UpkeepWorkloads.ALL, OF_BLOBS).flatMap(List::stream).toList();

  private Workloads() {}

  private static String hundredItems(int round) {
    return " WHERE l_orderkey IN (" + Keys.orders(100, round) + ") AND l_linenumber = 1";
  }
}
