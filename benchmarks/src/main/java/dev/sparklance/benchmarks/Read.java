package dev.sparklance.benchmarks;

import java.util.List;
import java.util.function.IntFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A step that runs one query. */
interface Read extends Step {
  Dataset<Row> frame(Table table, int round);

  @Override
  default List<Row> run(Table table, int round) {
    return frame(table, round).collectAsList();
  }

  /** A query that may use ${table}, ${source} and ${round}. */
  static Read query(String sql) {
    return query(round -> sql);
  }

  static Read query(IntFunction<String> sqlOfRound) {
    return (table, round) ->
        table.frame(sqlOfRound.apply(round).replace("${round}", Integer.toString(round)));
  }
}
