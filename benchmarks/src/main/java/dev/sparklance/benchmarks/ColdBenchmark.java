package dev.sparklance.benchmarks;

import java.io.IOException;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Times a query's second run in a new JVM, as a job has it, beside its time once the JVM is warm.
 * Each run loads the table anew.
 */
public final class ColdBenchmark {
  private static final List<Format> FORMATS = List.of(Format.LANCE, Format.PARQUET);
  private static final int JVMS = 3;
  private static final int WARM_UP_ROUNDS = 20;
  private static final int WARM_ROUNDS = 7;
  private static final double TARGET = 0.7;

  /** What one JVM measured, in milliseconds, and its answers. */
  private record Run(double second, double warm, ArrayList<Row> answers) implements Serializable {}

  private ColdBenchmark() {}

  /** The arguments pick rows by parts of their names. */
  public static void main(String[] args) throws Exception {
    Path root = Bench.temporaryDirectory();
    List<Workload> rows =
        Workloads.OF_ROWS.stream()
            .filter(
                row ->
                    row.sharesTable()
                        && (args.length == 0 || Arrays.stream(args).anyMatch(row.name()::contains)))
            .toList();
    String machine;
    try (SparkSession spark = Bench.startSpark(root.toString(), Map.of())) {
      for (Workload row : rows) {
        row.source().load(spark, root.toString());
        FORMATS.forEach(format -> row.setUp().run(tableOf(spark, root.toString(), format, row), 0));
      }
      machine = Bench.describe(spark);
    }
    MarkdownTable report =
        new MarkdownTable(
            List.of(
                "Second run, median ms",
                "Lance",
                "Parquet",
                "Lance's speed",
                "Once warm",
                "Share",
                "Result"));
    for (Workload row : rows) {
      report.add(compare(root, row));
    }
    System.out.printf("%s%n%n%s", machine, report);
  }

  private static List<String> compare(Path root, Workload row) throws Exception {
    Map<Format, List<Run>> runs = new EnumMap<>(Format.class);
    for (int jvm = 0; jvm < JVMS; jvm++) {
      Map<Format, List<Row>> answers = new EnumMap<>(Format.class);
      for (Format format : FORMATS) {
        Run run = inNewJvm(root, format, row);
        runs.computeIfAbsent(format, unused -> new ArrayList<>()).add(run);
        answers.put(format, run.answers());
      }
      Answers.requireSame(row.name(), answers);
    }
    List<Double> second = medians(runs, Run::second);
    List<Double> warm = medians(runs, Run::warm);
    double speed = second.get(1) / second.get(0);
    double warmSpeed = warm.get(1) / warm.get(0);
    return List.of(
        row.name(),
        MarkdownTable.number(second.get(0)),
        MarkdownTable.number(second.get(1)),
        MarkdownTable.ratio(speed),
        MarkdownTable.ratio(warmSpeed),
        // Rounded down, so that a miss never reads as the target.
        (int) (100 * speed / warmSpeed) + "%",
        speed >= TARGET * warmSpeed ? "met" : "missed");
  }

  private static List<Double> medians(Map<Format, List<Run>> runs, Function<Run, Double> millis) {
    return runs.values().stream()
        .map(some -> new Measurement(some.stream().map(millis).toList()).medianMillis())
        .toList();
  }

  private static Run inNewJvm(Path root, Format format, Workload row) throws Exception {
    Path result = root.resolve("result");
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of(
            "-cp",
            System.getProperty("java.class.path"),
            Job.class.getName(),
            root.toString(),
            format.name(),
            row.name(),
            result.toString()));
    if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
      throw new IllegalStateException(
          "The JVM for \"%s\" in %s failed".formatted(row.name(), format.title()));
    }
    return SerializationUtils.deserialize(Files.readAllBytes(result));
  }

  private static Table tableOf(SparkSession spark, String root, Format format, Workload row) {
    return new Table(spark, root, format, row.source(), row.source().sharedName());
  }

  /** A job in a Spark that knows nothing of the other formats. */
  public static final class Job {
    private Job() {}

    public static void main(String[] args) throws IOException {
      Workload row =
          Workloads.OF_ROWS.stream()
              .filter(each -> each.name().equals(args[2]))
              .findFirst()
              .orElseThrow();
      List<Double> millis = new ArrayList<>();
      ArrayList<Row> answers = new ArrayList<>();
      try (SparkSession spark = Bench.builder().getOrCreate()) {
        Table table = tableOf(spark, args[0], Format.valueOf(args[1]), row).asView();
        for (int round = 0; round < WARM_UP_ROUNDS + WARM_ROUNDS; round++) {
          long start = System.nanoTime();
          spark
              .read()
              .format(table.format().provider())
              .load(table.location())
              .createOrReplaceTempView(table.name());
          answers.addAll(row.timed().run(table, round));
          millis.add((System.nanoTime() - start) / 1e6);
        }
      }
      double warm = new Measurement(millis.subList(WARM_UP_ROUNDS, millis.size())).medianMillis();
      Files.write(
          Path.of(args[3]), SerializationUtils.serialize(new Run(millis.get(1), warm, answers)));
    }
  }
}
