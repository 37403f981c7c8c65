package dev.sparklance.benchmarks;

import dev.sparklance.benchmarks.s3.S3Server;
import dev.sparklance.benchmarks.s3.Traffic;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.SparkSession;

/** Runs {@link Workloads} in one Spark. Progress goes to stderr, and the report to stdout. */
public final class Benchmark {
  private final SparkSession spark;
  private final String root;
  private final Arguments arguments;
  private final Supplier<Traffic> traffic;
  private final Report report;

  private Benchmark(
      SparkSession spark, String root, Arguments arguments, Supplier<Traffic> traffic) {
    this.spark = spark;
    this.root = root;
    this.arguments = arguments;
    this.traffic = traffic;
    report = new Report(arguments.onS3());
  }

  public static void main(String[] args) throws Exception {
    if (List.of(args).contains("--help")) {
      System.out.println(Arguments.usage());
      return;
    }
    Arguments arguments;
    try {
      arguments = Arguments.parse(args);
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + "\n\n" + Arguments.usage());
      System.exit(2);
      return;
    }
    Path directory = Bench.temporaryDirectory();
    if (arguments.onS3()) {
      try (S3Server s3 = new S3Server(directory);
          SparkSession spark = Bench.startSpark(S3Server.ROOT, s3.sparkSettings())) {
        new Benchmark(spark, S3Server.ROOT, arguments, s3::traffic).run();
      }
    } else {
      try (SparkSession spark = Bench.startSpark(directory.toString(), Map.of())) {
        new Benchmark(spark, directory.toString(), arguments, () -> Traffic.NONE).run();
      }
    }
  }

  private void run() throws Exception {
    Map<Workload, Map<Contender, Measurement>> measured = new HashMap<>();
    for (Deque<Workload> left = new ArrayDeque<>(arguments.workloads()); !left.isEmpty(); ) {
      Workload workload = left.remove();
      measured.put(workload, measure(workload));
      if (left.stream().noneMatch(later -> later.source() == workload.source())) {
        workload.source().unload(spark);
      }
    }
    for (Suite suite : Suite.ALL) {
      if (measured.keySet().containsAll(suite.queries())) {
        Map<String, Map<Contender, Measurement>> queries = new LinkedHashMap<>();
        for (Workload query : suite.queries()) {
          queries.put(StringUtils.substringAfterLast(query.name(), " "), measured.get(query));
        }
        report.addSuite(suite.name(), suite.target(), queries);
      }
    }

    System.out.printf("%s%n%n%s", Bench.describe(spark), report.markdown());
  }

  private Map<Contender, Measurement> measure(Workload workload) throws Exception {
    List<Table> tables =
        arguments.formats().stream()
            .filter(workload.formats()::contains)
            .map(format -> table(workload, format))
            .toList();
    if (tables.isEmpty()) {
      return Map.of();
    }
    System.err.printf(
        "%s (%d s into the run)%n",
        workload.name(), ManagementFactory.getRuntimeMXBean().getUptime() / 1000);
    workload.source().load(spark, root);
    Map<Contender, Measurement> results =
        new Trial(workload, tables, arguments.floors(), traffic)
            .run(arguments.warmUp(), arguments.measured());
    results.forEach(
        (contender, result) ->
            System.err.printf(
                "  %-18s%s ms%n",
                contender.title(), result.millis().stream().map(Math::round).toList()));
    report.add(workload.name(), workload.targets(), results);
    if (!workload.sharesTable()) {
      tables.forEach(Table::drop);
    }
    return results;
  }

  private Table table(Workload workload, Format format) {
    String name =
        workload.sharesTable()
            ? workload.source().sharedName()
            : workload.name().toLowerCase(Locale.ROOT).replaceAll("\\W+", "_");

    return new Table(spark, root, format, workload.source(), name);
  }
}
