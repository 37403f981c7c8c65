package dev.sparklance.scan;

import dev.sparklance.commit.conflict.ReadSet;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.option.Options;
import java.util.List;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.StructType;

/**
 * A table as one scan or write of a query finds it.
 *
 * @param columns the schema that the query was analyzed against
 * @param scans the filters offered to each of the query's scans of this table
 */
public record TableState(
    Snapshot snapshot, StructType columns, Options options, List<List<Predicate>> scans) {
  /** This table at a later version with the same columns. */
  public TableState at(Snapshot later) {
    return new TableState(later, columns, options, scans);
  }

  /** The rows that the query has read. Call it once the query has run. */
  public ReadSet readSet() {
    return new ScannedRows(this);
  }
}
