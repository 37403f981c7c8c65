package dev.sparklance.benchmarks;

import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One row of the report.
 *
 * @param sharesTable whether it only reads, and so can use a table that an earlier row loaded
 * @param setUp runs once, untimed
 * @param beforeRound runs before each timed step, untimed
 */
record Workload(
    String name,
    Source source,
    List<Target> targets,
    boolean sharesTable,
    Step setUp,
    Step beforeRound,
    Step timed,
    Floors floors) {
  private static final Step CREATE = Step.action((table, round) -> table.create(Map.of()));
  private static final List<Target> GOAL = List.of(Target.TWICE_ALL);

  /** Times the creation of a table that holds the source. */
  static Workload write(String name, Source source) {
    Step drop = Step.action((table, round) -> table.drop());
    return new Workload(name, source, GOAL, false, Step.NOTHING, drop, CREATE, Floors.OF_WRITE);
  }

  /** Times a query. */
  static Workload read(String name, Source source, Read timed) {
    Step createOnce = (table, round) -> (table.exists() ? Step.NOTHING : CREATE).run(table, round);
    return new Workload(
        name, source, GOAL, true, createOnce, Step.NOTHING, timed, Floors.ofRead(timed));
  }

  /** Times a step on a table of its own, which keeps the changes of earlier rounds. */
  static Workload change(String name, Source source, Target target, Step timed, Floors floors) {
    Step create = Step.action((table, round) -> table.create(table.format().rowLevelProperties()));
    return new Workload(name, source, List.of(target), false, create, Step.NOTHING, timed, floors);
  }

  /** Like {@link #change}, for a step that touches every row, where rewriting files is fastest. */
  static Workload rewrite(String name, Source source, Target target, Step timed, Floors floors) {
    return new Workload(name, source, List.of(target), false, CREATE, Step.NOTHING, timed, floors);
  }

  /** Every format can do what Parquet can, but Parquet cannot do all that the others can. */
  Set<Format> formats() {
    return targets.get(0).peers().contains(Format.PARQUET)
        ? EnumSet.allOf(Format.class)
        : EnumSet.complementOf(EnumSet.of(Format.PARQUET));
  }

  Workload aimingAt(Target... others) {
    return new Workload(
        name, source, List.of(others), sharesTable, setUp, beforeRound, timed, floors);
  }

  /** Adds a target to the goal that every row has. */
  Workload andParquet(double ratio) {
    return aimingAt(Target.TWICE_ALL, Target.timesParquet(ratio));
  }

  Workload withCoreFloor(Floors.Floor core) {
    return new Workload(
        name, source, targets, sharesTable, setUp, beforeRound, timed, floors.withCore(core));
  }

  /** Adds to the set-up, once the table is loaded. */
  Workload after(Step step) {
    return new Workload(name, source, targets, false, setUp.then(step), beforeRound, timed, floors);
  }

  /** The same work on a table of lineitem with stable row ids. */
  Workload withStableRowIds() {
    return new Workload(
        "stable ids: " + name,
        Source.STABLE_LINEITEM,
        targets,
        sharesTable,
        setUp,
        beforeRound,
        timed,
        floors);
  }

  Workload beforeEachRound(Step step) {
    return new Workload(
        name, source, targets, sharesTable, setUp, beforeRound.then(step), timed, floors);
  }
}
