package dev.sparklance.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * Lance against itself: what statistics add to a write, what ten times the days add to the work on
 * one, and what auto_compact leaves for a scan.
 */
public final class LayoutBenchmark {

  private static final int GROWTH = 10;

  private final MarkdownTable report =
      new MarkdownTable(List.of("Median ms", "First", "Second", "Ratio"));

  private LayoutBenchmark() {}

  public static void main(String[] args) throws IOException {
    String root = Bench.temporaryDirectory().toString();
    try (SparkSession spark = Bench.startSpark(root, Map.of())) {
      LayoutBenchmark benchmark = new LayoutBenchmark();
      List<String> parts =
          args.length == 0 ? List.of("statistics", "growth", "auto_compact") : List.of(args);
      for (String part : parts) {
        switch (part) {
          case "statistics" -> benchmark.statistics(spark, root);
          case "growth" -> benchmark.growth(spark, root);
          case "auto_compact" -> benchmark.autoCompaction(spark, root);
          default ->
              throw new IllegalArgumentException(
                  "Give statistics, growth or auto_compact, not " + part);
        }
      }
      System.out.printf("%s%n%n%s", Bench.describe(spark), benchmark.report);
    }
  }

  private void statistics(SparkSession spark, String root) {
    Source.LINEITEM.load(spark, root);
    List<Table> tables =
        Stream.of("without", "with_statistics")
            .map(name -> new Table(spark, root, Format.LANCE, Source.LINEITEM, name))
            .toList();
    Step create =
        Step.action(
            (table, round) ->
                table.create(
                    table.equals(tables.get(0)) ? Map.of("statistics_columns", "0") : Map.of()));
    compare(
        "write lineitem, without statistics and with",
        tables,
        2,
        7,
        Step.action((table, round) -> table.drop()),
        create);
    SmallCommits.WRITE_INPUT.run(tables.get(0), 0);
    // Each run of the stream has a checkpoint of its round.
    compare(
        "100 small streaming commits, without and with",
        tables,
        1,
        2,
        Step.NOTHING,
        (table, round) -> SmallCommits.STREAM.run(table, 2 * round + tables.indexOf(table)));
    Source.LINEITEM.unload(spark);
  }

  private void growth(SparkSession spark, String root) {
    List<Table> tables =
        Stream.of("few_days", "many_days")
            .map(name -> new Table(spark, root, Format.LANCE, Source.EVENTS, name))
            .toList();
    ToIntFunction<Table> days = table -> Events.DAYS * (table.equals(tables.get(0)) ? 1 : GROWTH);
    Step load =
        Step.action(
            (table, round) ->
                Events.generate(spark, days.applyAsInt(table))
                    .createOrReplaceTempView(Source.EVENTS.view()));
    tables.forEach(
        table -> load.then(Step.action((same, round) -> same.create(Map.of()))).run(table, 0));
    compare(
        "one day, of 120 and of 1,200", tables, 20, 21, Step.NOTHING, Read.query(Events::oneDay));
    compare(
        "upsert into the last three days, of 120 and of 1,200",
        tables,
        3,
        7,
        load.then((table, round) -> Events.cacheUpserts(days.applyAsInt(table)).run(table, round)),
        (table, round) -> Step.statement(Events.merge(days.applyAsInt(table))).run(table, round));
  }

  private void autoCompaction(SparkSession spark, String root) {
    Table compacted = new Table(spark, root, Format.LANCE, Source.EVENTS, "compacted");
    Table automatic = new Table(spark, root, Format.LANCE, Source.EVENTS, "automatic");
    String rows =
        "SELECT id, md5(string(id)) AS page, id %% 7 * 1.5D AS score FROM range(%d, %d, 1, 1)";
    automatic.sql(
        "CREATE TABLE ${table} TBLPROPERTIES (auto_compact = true) AS " + rows.formatted(0, 100));
    for (int commit = 1; commit < 1000; commit++) {
      automatic.sql("INSERT INTO ${table} " + rows.formatted(100 * commit, 100 * (commit + 1)));
    }
    compacted.sql("CREATE TABLE ${table} AS TABLE " + automatic.name());
    compacted.sql("CALL lance_tables.system.compact('${table}')");
    compare(
        "scan 1,000 small commits, compacted and with auto_compact",
        List.of(compacted, automatic),
        40,
        41,
        Step.NOTHING,
        new FullScan());
  }

  /** The two tables take turns, and the first place alternates. */
  private void compare(
      String name, List<Table> tables, int warmUp, int rounds, Step before, Step timed) {
    List<List<Double>> millis = List.of(new ArrayList<>(), new ArrayList<>());
    for (int round = 0; round < warmUp + rounds; round++) {
      for (int which : List.of(round % 2, 1 - round % 2)) {
        before.run(tables.get(which), round);
        long start = System.nanoTime();
        timed.run(tables.get(which), round);
        millis.get(which).add((System.nanoTime() - start) / 1e6);
      }
    }
    List<Double> medians =
        millis.stream()
            .map(each -> new Measurement(each.subList(warmUp, each.size())).medianMillis())
            .toList();
    System.err.println(name + ": " + medians);
    report.add(
        List.of(
            name,
            MarkdownTable.number(medians.get(0)),
            MarkdownTable.number(medians.get(1)),
            MarkdownTable.ratio(medians.get(1) / medians.get(0))));
  }
}
