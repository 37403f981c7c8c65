package dev.sparklance.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/** Lance's time and peak memory at the usual size and at ten times that, under one fixed heap. */
public final class GrowthBenchmark {
  private static final int GROWTH = 10;
  private static final int USUAL_ROUNDS = 3;
  private static final String PLAIN_FILE = "plain";

  private record Cost(double millis, double peakMegabytes) {}

  private final MarkdownTable report =
      new MarkdownTable(List.of("Work", "ms", "ms at 10x", "Growth", "Peak MB", "Peak MB at 10x"));

  private GrowthBenchmark() {}

  public static void main(String[] args) throws IOException {
    String root = Bench.temporaryDirectory().toString();
    GrowthBenchmark benchmark = new GrowthBenchmark();
    try (SparkSession spark = Bench.startSpark(root, Map.of())) {
      for (Source source : List.of(Source.LINEITEM, Source.VECTORS)) {
        // From files, since the larger size would not fit in the heap.
        source.load(spark, root);
        Table seed = new Table(spark, root, Format.LANCE, source, "seed_" + source.view());
        seed.create(Map.of());
        source.unload(spark);
        benchmark.compare(seed);
      }
      System.out.printf(
          "%s, a heap of %d MB%n%n%s",
          Bench.describe(spark), Runtime.getRuntime().maxMemory() >> 20, benchmark.report);
    }
  }

  private void compare(Table seed) throws IOException {
    List<Map<String, Cost>> usual = new ArrayList<>();
    for (int round = 0; round <= USUAL_ROUNDS; round++) {
      usual.add(measure(seed));
    }
    Table larger = multiply(seed);
    measure(larger)
        .forEach(
            (work, grown) -> {
              List<Cost> costs = usual.stream().skip(1).map(round -> round.get(work)).toList();
              double millis =
                  new Measurement(costs.stream().map(Cost::millis).toList()).medianMillis();
              report.add(
                  List.of(
                      seed.source().name().toLowerCase(Locale.ROOT) + ": " + work,
                      MarkdownTable.number(millis),
                      MarkdownTable.number(grown.millis()),
                      MarkdownTable.ratio(grown.millis() / millis),
                      MarkdownTable.number(
                          costs.stream().mapToDouble(Cost::peakMegabytes).max().orElseThrow()),
                      MarkdownTable.number(grown.peakMegabytes())));
            });
    larger.drop();
  }

  /**
   * The copies are stored, so that both sizes run the same plan. Each branch of a union would get
   * its own generated class, which the JVM would still be compiling.
   */
  private static Table multiply(Table seed) {
    String key = upsertOf(seed).keys().get(0);
    seed.sql(
        IntStream.range(0, GROWTH)
            .mapToObj(
                copy ->
                    "SELECT %s + %d AS %1$s, * EXCEPT (%1$s) FROM ${table}"
                        .formatted(key, copy * 10_000_000L))
            .collect(
                Collectors.joining(
                    " UNION ALL ", "CREATE OR REPLACE TEMP VIEW ${source} AS ", "")));
    Table larger = new Table(seed.spark(), seed.root(), Format.LANCE, seed.source(), "larger");
    larger.create(Map.of());
    return larger;
  }

  private static Upsert upsertOf(Table table) {
    return table.source() == Source.VECTORS ? ChangeWorkloads.EMBEDDINGS : ChangeWorkloads.ITEMS;
  }

  private static Map<String, Cost> measure(Table seed) throws IOException {
    Upsert upsert = upsertOf(seed);
    seed.sql("CREATE OR REPLACE TEMP VIEW ${source} AS SELECT * FROM ${table}");
    Table table = new Table(seed.spark(), seed.root(), Format.LANCE, seed.source(), "grown");
    Map<String, Cost> costs = new LinkedHashMap<>();
    costs.put("write", cost(Step.action((created, round) -> created.create(Map.of())), table));
    costs.put("scan", cost(new FullScan(), table));
    long bytes = table.bytesOnDisk();
    costs.put(
        "write a plain file as large",
        cost(Step.action((unused, round) -> writePlainFile(table.root(), bytes)), table));
    Files.delete(Path.of(table.root(), PLAIN_FILE));
    if (seed.source() == Source.VECTORS) {
      costs.put("relabel half", cost(ChangeWorkloads.RELABEL, table));
    }
    upsert.cacheChanges().run(table, 0);
    costs.put("upsert 1%", cost(upsert.merge(), table));
    table.sql("DROP VIEW ${source}_changes_0");
    table.drop();
    return costs;
  }

  /** The operating system itself slows down once it holds gigabytes that are not on disk yet. */
  private static void writePlainFile(String root, long bytes) {
    ByteBuffer block = ByteBuffer.allocateDirect(1 << 20);
    try (FileChannel file =
        FileChannel.open(
            Path.of(root, PLAIN_FILE), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
      while (file.position() < bytes) {
        file.write(block.clear());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Cost cost(Step step, Table table) throws IOException {
    PeakMemory.reset();

    long start = System.nanoTime();
    step.run(table, 0);
    double millis = (System.nanoTime() - start) / 1e6;
    return new Cost(millis, PeakMemory.megabytes());
  }
}
