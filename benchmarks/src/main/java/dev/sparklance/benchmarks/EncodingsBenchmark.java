package dev.sparklance.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** What each of Lance's compressions saves in space and costs in time, beside Parquet's default. */
public final class EncodingsBenchmark {
  private static final int WARM_UP = 1;
  private static final int ROUNDS = 3;

  private record Way(Format format, String compression) {}

  private static final List<Way> WAYS =
      List.of(
          new Way(Format.PARQUET, "snappy"),
          new Way(Format.LANCE, "none"),
          new Way(Format.LANCE, "lz4"),
          new Way(Format.LANCE, "zstd"));

  private EncodingsBenchmark() {}

  public static void main(String[] args) throws IOException {
    String root = Bench.temporaryDirectory().toString();
    MarkdownTable report =
        new MarkdownTable(List.of("Data and format", "MB", "Write ms", "Scan ms"));
    try (SparkSession spark = Bench.startSpark(root, Map.of())) {
      for (Source source : List.of(Source.LINEITEM, Source.TEXT)) {
        source.load(spark, root);
        measure(spark, root, source, report);
        source.unload(spark);
      }
      System.out.printf("%s%n%n%s", Bench.describe(spark), report);
    }
  }

  private static void measure(SparkSession spark, String root, Source source, MarkdownTable report)
      throws IOException {
    for (Way way : WAYS) {
      Table table = new Table(spark, root, way.format(), source, "encoded");
      List<Double> writes = new ArrayList<>();
      List<Double> scans = new ArrayList<>();
      for (int round = 0; round < WARM_UP + ROUNDS; round++) {
        table.drop();
        long start = System.nanoTime();
        table.create(Map.of("compression", way.compression()));
        long written = System.nanoTime();
        new FullScan().run(table, round);
        if (round >= WARM_UP) {
          scans.add((System.nanoTime() - written) / 1e6);
          writes.add((written - start) / 1e6);
        }
      }
      report.add(
          List.of(
              "%s, %s, %s"
                  .formatted(
                      source.name().toLowerCase(Locale.ROOT),
                      way.format().title(),
                      way.compression()),
              MarkdownTable.number(table.bytesOnDisk() / 1e6),
              MarkdownTable.number(new Measurement(writes).medianMillis()),
              MarkdownTable.number(new Measurement(scans).medianMillis())));
      table.drop();
    }
  }
}
