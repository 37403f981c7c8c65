package dev.sparklance.benchmarks;

import dev.sparklance.LanceTable;
import dev.sparklance.benchmarks.floor.LanceAlone;
import dev.sparklance.benchmarks.floor.Work;
import dev.sparklance.filter.sql.LanceSql;
import dev.sparklance.scan.LanceScan;
import dev.sparklance.spark.Scala;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/** What a row would cost with no storage under Spark, and with no Spark over lance-core. */
record Floors(Floor spark, Floor core) {
  enum Kind implements Contender {
    SPARK("Spark alone"),
    CORE("lance-core alone");

    private final String title;

    Kind(String title) {
      this.title = title;
    }

    @Override
    public String title() {
      return title;
    }
  }

  /** Work whose answer must be that of the formats. */
  @FunctionalInterface
  interface Query extends Work {
    List<Row> answer();

    @Override
    default void run() {
      answer();
    }
  }

  @FunctionalInterface
  interface Floor {
    /** Untimed. Lance has done this round, on {@code lance}. */
    Work prepare(Table lance, int round) throws Exception;
  }

  /** The creation of a table that holds the source. */
  static final Floors OF_WRITE =
      new Floors(
          (lance, round) -> () -> discard(lance.frame("SELECT * FROM ${source}")),
          (lance, round) -> LanceAlone.writeFiles(Path.of(lance.location()), Scratch.empty(lance)));

  Floor of(Kind kind) {
    return kind == Kind.SPARK ? spark : core;
  }

  Floors withCore(Floor other) {
    return new Floors(spark, other);
  }

  /** lance-core's part is the scans that the query pushes down, one after another. */
  static Floors ofRead(Read read) {
    return new Floors(
        (lance, round) -> {
          Table table = loaded(read, lance, round);
          return (Query) () -> read.run(table, round);
        },
        (lance, round) -> {
          List<Work> scans = scans(read.frame(lance, round));
          return () -> {
            for (Work scan : scans) {
              scan.run();
            }
          };
        });
  }

  /**
   * Spark's part is to work out the rows that {@code changed} selects, and to write them nowhere.
   */
  static Floors ofChange(Read changed, Floor core) {
    return new Floors(
        (lance, round) -> {
          Table table = loaded(changed, lance, round);
          return () -> discard(changed.frame(table, round));
        },
        core);
  }

  /** lance-core's Java API updates rows only by merging them in. */
  static Floors ofMerge(Read changed, List<String> keys) {
    return ofChange(
        changed,
        (lance, round) ->
            LanceAlone.merge(
                Scratch.save(lance, changed.frame(lance, round), Map.of()),
                keys,
                Scratch.copy(lance)));
  }

  private static Table loaded(Read read, Table lance, int round) {
    Table table = lance.inMemory();
    read.frame(table, round).queryExecution().optimizedPlan();
    return table;
  }

  private static void discard(Dataset<Row> rows) {
    rows.write().format("noop").mode(SaveMode.Append).save();
  }

  private static List<Work> scans(Dataset<Row> query) {
    LogicalPlan plan = query.queryExecution().optimizedPlan();
    Set<Scan> seen = new HashSet<>();
    return Stream.concat(Stream.of(plan), Scala.list(plan.subqueriesAll()).stream())
        .flatMap(part -> Scala.list(part.collectLeaves()).stream())
        .filter(DataSourceV2ScanRelation.class::isInstance)
        .map(DataSourceV2ScanRelation.class::cast)
        // A runtime filter repeats the scan that it is made from.
        .filter(leaf -> seen.add(leaf.scan()))
        .map(
            leaf ->
                LanceAlone.scan(
                    ((LanceTable) leaf.relation().table()).snapshot(),
                    List.of(leaf.scan().readSchema().fieldNames()),
                    Optional.of(((LanceScan) leaf.scan()).spec())
                        .filter(spec -> !spec.filter().keepsAll())
                        .map(spec -> LanceSql.render(spec.filter(), spec.snapshot().schema()))))
        .toList();
  }
}
