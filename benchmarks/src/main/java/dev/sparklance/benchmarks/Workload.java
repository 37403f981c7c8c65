package dev.sparklance.benchmarks;

import java.util.Map;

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
    Target target,
    boolean sharesTable,
    Step setUp,
    Step beforeRound,
    Step timed) {

  private static final Step CREATE = Step.action((table, round) -> table.create(Map.of()));

  /** Times the creation of a table that holds the source. */
  static Workload write(String name, Source source, Target target) {
    Step drop = Step.action((table, round) -> table.drop());
    return new Workload(name, source, target, false, Step.NOTHING, drop, CREATE);
  }

  /** Times a step that leaves the table as it is. */
  static Workload read(String name, Source source, Target target, Step timed) {
    Step createOnce = (table, round) -> (table.exists() ? Step.NOTHING : CREATE).run(table, round);
    return new Workload(name, source, target, true, createOnce, Step.NOTHING, timed);
  }

  /** Times a step on a table of its own, which keeps the changes of earlier rounds. */
  static Workload change(String name, Source source, Target target, Step timed) {
    Step create = Step.action((table, round) -> table.create(table.format().rowLevelProperties()));
    return new Workload(name, source, target, false, create, Step.NOTHING, timed);
  }

  /** Like {@link #change}, for a step that touches every row, where rewriting files is fastest. */
  static Workload rewrite(String name, Source source, Target target, Step timed) {
    return new Workload(name, source, target, false, CREATE, Step.NOTHING, timed);
  }

  /** Adds to the set-up, once the table is loaded. */
  Workload after(Step step) {
    return new Workload(name, source, target, false, setUp.then(step), beforeRound, timed);
  }

  Workload beforeEachRound(Step step) {
    return new Workload(name, source, target, sharesTable, setUp, beforeRound.then(step), timed);
  }
}
