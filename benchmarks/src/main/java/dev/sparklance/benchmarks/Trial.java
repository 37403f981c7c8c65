package dev.sparklance.benchmarks;

import dev.sparklance.benchmarks.floor.MemoryCatalog;
import dev.sparklance.benchmarks.floor.Work;
import dev.sparklance.benchmarks.s3.Traffic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.spark.sql.Row;

/** Times one workload, with the formats, and then the floors, taking turns in every round. */
final class Trial {
  private static final String CHECKSUM =
      "SELECT count(*), sum(CAST(hash(*) AS BIGINT)) FROM ${table}";

  private final Workload workload;
  private final List<Table> tables;
  private final boolean withFloors;
  private final Supplier<Traffic> traffic;
  private final Map<Contender, Measurement> measured = new LinkedHashMap<>();
  private int round;

  /** {@code traffic} is what the store has had so far. */
  Trial(Workload workload, List<Table> tables, boolean withFloors, Supplier<Traffic> traffic) {
    this.workload = workload;
    this.tables = new ArrayList<>(tables);
    this.withFloors = withFloors;
    this.traffic = traffic;
  }

  Map<Contender, Measurement> run(Rounds warmUp, Rounds rounds) throws Exception {
    tables.forEach(table -> workload.setUp().run(table, 0));
    // Loading leaves garbage that a timed step would otherwise pay for.
    System.gc();
    play(warmUp);
    measured.clear();
    play(rounds);
    MemoryCatalog.clear();

    Map<Format, List<Row>> contents = new EnumMap<>(Format.class);
    for (Table table : tables) {
      // The row that writes a source vouches for the tables that others only read.
      contents.put(table.format(), workload.sharesTable() ? List.of() : table.sql(CHECKSUM));
      Measurement result = Objects.requireNonNull(measured.get(table.format()));
      long bytes = workload.sharesTable() ? 0 : table.bytesOnDisk();
      measured.put(table.format(), new Measurement(result.millis(), result.traffic(), bytes));
    }
    Answers.requireSame("checksum after " + workload.name(), contents);
    return measured;
  }

  private void play(Rounds rounds) throws Exception {
    long began = System.nanoTime();
    for (int done = 0; rounds.wantsMore(done, since(began)); done++, round++) {
      Map<Contender, List<Row>> answers = new LinkedHashMap<>();
      for (Table table : tables) {
        workload.beforeRound().run(table, round);
        time(table.format(), () -> answers.put(table.format(), workload.timed().run(table, round)));
      }
      for (Table table : tables) {
        if (withFloors && table.format() == Format.LANCE) {
          timeFloors(table, answers);
        }
      }
      Answers.requireSame(workload.name(), answers);
      // No format always goes first, where it would compile the code that the others reuse.
      Collections.rotate(tables, 1);
    }
  }

  /** One that takes twice as long as Lance is no floor, and sits the other rounds out. */
  private void timeFloors(Table lance, Map<Contender, List<Row>> answers) throws Exception {
    double limit = 2 * Objects.requireNonNull(measured.get(Format.LANCE)).medianMillis();
    for (Floors.Kind kind : Floors.Kind.values()) {
      Measurement earlier = measured.get(kind);
      if (earlier == null || earlier.medianMillis() < limit) {
        Work work = workload.floors().of(kind).prepare(lance, round);
        time(
            kind,
            work instanceof Floors.Query query ? () -> answers.put(kind, query.answer()) : work);
      }
    }
  }

  private void time(Contender contender, Work work) throws Exception {
    Traffic before = traffic.get();
    long start = System.nanoTime();
    work.run();
    double elapsed = since(start).toNanos() / 1e6;
    Measurement result =
        measured.computeIfAbsent(
            contender, unused -> new Measurement(new ArrayList<>(), new ArrayList<>(), 0));
    result.millis().add(elapsed);
    result.traffic().add(traffic.get().since(before));
  }

  private static Duration since(long nanoTime) {
    return Duration.ofNanos(System.nanoTime() - nanoTime);
  }
}
