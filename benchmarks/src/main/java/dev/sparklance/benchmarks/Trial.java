package dev.sparklance.benchmarks;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;

/** Times one workload, with the formats taking turns in every round. */
final class Trial {
  private static final String CHECKSUM =
      "SELECT count(*), sum(CAST(hash(*) AS BIGINT)) FROM ${table}";

  private final Workload workload;
  private final List<Table> tables;
  private int round;

  Trial(Workload workload, List<Table> tables) {
    this.workload = workload;
    this.tables = new ArrayList<>(tables);
  }

  Map<Format, Measurement> run(Rounds warmUp, Rounds measured) {
    tables.forEach(table -> workload.setUp().run(table, 0));
    // Loading leaves garbage that a timed step would otherwise pay for.
    System.gc();
    time(warmUp);
    Map<Format, List<Double>> millis = time(measured);

    Map<Format, List<Row>> contents = new EnumMap<>(Format.class);
    Map<Format, Measurement> measurements = new EnumMap<>(Format.class);
    for (Table table : tables) {
      contents.put(table.format(), table.sql(CHECKSUM));
      List<Double> times = millis.getOrDefault(table.format(), List.of());
      measurements.put(table.format(), new Measurement(times, table.bytesOnDisk()));
    }
    Answers.requireSame("checksum after " + workload.name(), contents);
    return measurements;
  }

  private Map<Format, List<Double>> time(Rounds rounds) {
    Map<Format, List<Double>> millis = new EnumMap<>(Format.class);
    long began = System.nanoTime();
    for (int done = 0; rounds.wantsMore(done, since(began)); done++, round++) {
      Map<Format, List<Row>> answers = new EnumMap<>(Format.class);
      for (Table table : tables) {
        workload.beforeRound().run(table, round);
        long start = System.nanoTime();
        answers.put(table.format(), workload.timed().run(table, round));
        double elapsed = since(start).toNanos() / 1e6;
        millis.computeIfAbsent(table.format(), format -> new ArrayList<>()).add(elapsed);
      }
      Answers.requireSame(workload.name(), answers);
      // No format always goes first, where it would compile the code that the others reuse.
      Collections.rotate(tables, 1);
    }
    return millis;
  }

  private static Duration since(long nanoTime) {
    return Duration.ofNanos(System.nanoTime() - nanoTime);
  }
}
