package dev.sparklance.scan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.option.Options;
import org.apache.spark.sql.types.StructType;

/**
 * A table as one scan or write of a query finds it.
 *
 * @param columns the schema that the query was analyzed against
 */
public record TableState(Snapshot snapshot, StructType columns, Options options) {
  /** This table at another version with the same columns. */
  public TableState at(Snapshot other) {
    return new TableState(other, columns, options);
  }
}
