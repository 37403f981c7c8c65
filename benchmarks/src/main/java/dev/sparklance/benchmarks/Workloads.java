package dev.sparklance.benchmarks;

import static dev.sparklance.benchmarks.Read.query;
import static dev.sparklance.benchmarks.Source.LINEITEM;
import static dev.sparklance.benchmarks.Source.VECTORS;
import static dev.sparklance.benchmarks.Workload.read;
import static dev.sparklance.benchmarks.Workload.write;

import dev.sparklance.benchmarks.floor.LanceAlone;
import dev.sparklance.benchmarks.tpch.TpchQueries;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What the benchmark measures. The rows that only write or read a table are declared here. */
final class Workloads {

  private static final Read SCAN = new FullScan();
  private static final Read LOOKUP =
      query(round -> "SELECT * FROM ${table} WHERE l_orderkey = " + Keys.orders(1, round));
  private static final Read UNSORTED_LOOKUP =
      query(round -> "SELECT * FROM ${table} WHERE l_partkey = " + Keys.part(round));
  private static final Read FETCH =
      query(round -> "SELECT * FROM ${table} WHERE id IN (" + Keys.vectors(100, round) + ")");
  private static final Read KEYED_LOOKUP =
      query(
          round ->
              "SELECT * FROM ${table} WHERE key = xxhash64(%sL)".formatted(Keys.customer(round)));

  private static final Step INDEX =
      Step.action(
          (table, round) -> {
            if (table.format() == Format.LANCE) {
              table.sql("CREATE INDEX IF NOT EXISTS by_key ON ${table} USING btree (key)");
            }
          });

  static final List<Workload> OF_ROWS =
      List.of(
          write("write lineitem", LINEITEM),
          write("write vectors", VECTORS).andParquet(10),
          read("scan lineitem", LINEITEM, SCAN),
          read("scan vectors", VECTORS, SCAN),
          read("aggregate lineitem, as Q1", LINEITEM, tpch(1)),
          read("filter lineitem, as Q6", LINEITEM, tpch(6)),
          read("lookup by a sorted, unindexed key", LINEITEM, LOOKUP).andParquet(5),
          read("lookup by an unsorted, unindexed key", LINEITEM, UNSORTED_LOOKUP).andParquet(5),
          read("fetch 100 vectors by id", VECTORS, FETCH).andParquet(10));

  private static final List<Workload> OF_INDEXES =
      List.of(
          read("lookup by a btree key", Source.KEYED, KEYED_LOOKUP)
              .andParquet(15)
              .beforeEachRound(INDEX),
          read(
                  "MIN and MAX of a btree key",
                  Source.KEYED,
                  query("SELECT min(key), max(key) FROM ${table}"))
              .beforeEachRound(INDEX)
              .withCoreFloor(
                  (lance, round) ->
                      LanceAlone.scan(snapshot(lance), List.of("key"), Optional.empty())));

  private static final List<Workload> OF_STABLE_IDS =
      Stream.concat(OF_ROWS.stream(), ChangeWorkloads.ALL.stream())
          .filter(row -> row.source() == LINEITEM)
          .map(Workload::withStableRowIds)
          .toList();

  private static final List<Workload> OF_SHAPES =
      List.of(
          write("write long text", Source.TEXT),
          read("scan long text", Source.TEXT, SCAN),
          write("write nested rows", Source.NESTED),
          read("scan nested rows", Source.NESTED, SCAN),
          write("write 1,000 columns", Source.WIDE),
          read("scan 1,000 columns", Source.WIDE, SCAN),
          read(
              "read 3 of 1,000 columns",
              Source.WIDE,
              query("SELECT sum(c100 + length(c503) + c900) FROM ${table}")));

  private static final List<Workload> OF_BLOBS =
      List.of(
          write("write 2,000 blobs of 1 MB", Source.BLOBS)
              .withCoreFloor(
                  (lance, round) ->
                      LanceAlone.writeBlobs(
                          Generators.BLOB_COUNT, Generators.BLOB_BYTES, Scratch.empty(lance))),
          read(
                  "fetch 20 blobs by id",
                  Source.BLOBS,
                  query(
                      round ->
                          "SELECT id, crc32(payload) FROM ${table} WHERE " + twentyBlobs(round)))
              .andParquet(10)
              .withCoreFloor(
                  (lance, round) ->
                      LanceAlone.fetchBlobs(snapshot(lance), "payload", twentyBlobs(round))));

  private static final Workload BUCKETED_JOIN =
      read(
              "join two bucketed tables",
              Source.BUCKETED,
              query(
                  "SELECT count(*), sum(u.score * v.score) FROM ${table}_users u JOIN"
                      + " ${table}_visits v USING (id)"))
          .aimingAt(Target.timesAll(1.5));

  static final List<Workload> ALL =
      Stream.of(
              OF_ROWS,
              OF_INDEXES,
              ChangeWorkloads.ALL,
              UpkeepWorkloads.ALL,
              OF_STABLE_IDS,
              OF_SHAPES,
              OF_BLOBS,
              Events.workloads(),
              List.of(BUCKETED_JOIN),
              Suite.ALL.stream().flatMap(suite -> suite.queries().stream()).toList())
          .flatMap(List::stream)
          .toList();

  private Workloads() {}

  private static Read tpch(int number) {
    return query(TpchQueries.text(number, table -> "${table}"));
  }

  private static String twentyBlobs(int round) {
    return "id IN (" + Keys.blobs(20, round) + ")";
  }

  private static Snapshot snapshot(Table lance) {
    return Snapshot.latest(TableRef.atPath(lance.location(), StorageOptions.NONE));
  }
}
