package dev.sparklance.write;

import dev.sparklance.commit.change.Change;
import dev.sparklance.schema.TableSchema;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * How a write with {@code mergeSchema} changes its table's columns.
 *
 * @param schema the table's, afterwards
 * @param convert gives the rows' columns the types that they are to have
 * @param withColumns adds the change of columns, if there is any, to that of the rows
 */
public record SchemaMerge(
    TableSchema schema, UnaryOperator<Dataset<Row>> convert, UnaryOperator<Change> withColumns) {
  /** Works one out. */
  public interface Planner {
    /** {@code fixed} are the top-level columns that must keep their types. */
    SchemaMerge plan(Set<String> fixed);
  }
}
