package dev.sparklance.benchmarks;

import static dev.sparklance.benchmarks.Read.query;
import static dev.sparklance.benchmarks.Source.LINEITEM;
import static dev.sparklance.benchmarks.Source.VECTORS;
import static dev.sparklance.benchmarks.Step.statement;
import static dev.sparklance.benchmarks.Target.timesIcebergAndDelta;
import static dev.sparklance.benchmarks.Workload.change;

import dev.sparklance.benchmarks.floor.LanceAlone;
import java.util.List;

/** The rows that change a table, by the same statement in every format. */
final class ChangeWorkloads {
  static final Upsert ITEMS =
      new Upsert(List.of("l_orderkey", "l_linenumber"), "l_quantity", "l_quantity + 1");
  static final Upsert EMBEDDINGS = new Upsert(List.of("id"), "embedding", "reverse(embedding)");

  private static final String NEW_LABEL = "concat('round-${round}-', id % 100)";
  private static final String HALF = "id % 2 = ${round} % 2";

  static final Step RELABEL =
      statement("UPDATE ${table} SET label = " + NEW_LABEL + " WHERE " + HALF);

  static final List<Workload> ALL =
      List.of(
          upsert("upsert 1% of lineitem", LINEITEM, 2, ITEMS),
          upsert("upsert 1% of the vectors", VECTORS, 5, EMBEDDINGS),
          change(
              "update 100 rows by key",
              LINEITEM,
              timesIcebergAndDelta(3),
              statement(
                  round ->
                      "UPDATE ${table} SET l_quantity = l_quantity + 1 WHERE "
                          + hundredItems(round)),
              Floors.ofMerge(
                  query(round -> "SELECT * FROM ${source} WHERE " + hundredItems(round)),
                  ITEMS.keys())),
          change(
              "delete 100 rows by key",
              LINEITEM,
              timesIcebergAndDelta(3),
              statement(round -> "DELETE FROM ${table} WHERE " + hundredItems(round)),
              Floors.ofChange(
                  query(round -> "SELECT l_orderkey FROM ${source} WHERE " + hundredItems(round)),
                  (lance, round) ->
                      LanceAlone.delete(hundredItems(round + 1), Scratch.copy(lance)))),
          change(
              "update a label on half of the vectors",
              VECTORS,
              timesIcebergAndDelta(15),
              RELABEL,
              Floors.ofMerge(
                  query("SELECT id, " + NEW_LABEL + " AS label FROM ${source} WHERE " + HALF),
                  EMBEDDINGS.keys())),
          ReadOfChanges.workload("read the changes of an upsert", false),
          ReadOfChanges.workload("read the changes, with updates paired", true),
          change(
                  "100 small streaming commits",
                  LINEITEM,
                  timesIcebergAndDelta(2),
                  SmallCommits.STREAM,
                  SmallCommits.FLOORS)
              .after(SmallCommits.WRITE_INPUT),
          change(
                  "scan after 20 upserts",
                  LINEITEM,
                  timesIcebergAndDelta(2),
                  new FullScan(),
                  Floors.ofRead(new FullScan()))
              .after(ITEMS.cacheChanges().then(ITEMS.merge()).times(20)));

  private ChangeWorkloads() {}

  private static Workload upsert(String name, Source source, double ratio, Upsert upsert) {
    return change(name, source, timesIcebergAndDelta(ratio), upsert.merge(), upsert.floors())
        .beforeEachRound(upsert.cacheChanges());
  }

  private static String hundredItems(int round) {
    return "l_orderkey IN (" + Keys.orders(100, round) + ") AND l_linenumber = 1";
  }
}
