package dev.sparklance.benchmarks;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import org.apache.spark.sql.Row;

/** Something done to a table. Every format gets the same rounds, numbered from 0. */
@FunctionalInterface
interface Step {
  Step NOTHING = (table, round) -> List.of();

  /** Returns the answer, which must be the same in every format. */
  List<Row> run(Table table, int round);

  /** Like {@link Read#query(String)}, but with no answer: each format reports in its own way. */
  static Step statement(String sql) {
    return statement(round -> sql);
  }

  static Step statement(IntFunction<String> sqlOfRound) {
    return action(Read.query(sqlOfRound)::run);
  }

  static Step action(BiConsumer<Table, Integer> action) {
    return (table, round) -> {
      action.accept(table, round);
      return List.of();
    };
  }

  default Step then(Step next) {
    return (table, round) -> {
      run(table, round);
      return next.run(table, round);
    };
  }

  /** Runs this step {@code count} times, each time under a round number of its own. */
  default Step times(int count) {
    return action(
        (table, round) -> {
          for (int i = 0; i < count; i++) {
            run(table, round * count + i);
          }
        });
  }
}
