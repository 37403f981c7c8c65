package dev.sparklance.search.join;

import dev.sparklance.engine.index.VectorField;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.search.ExactSearch;
import dev.sparklance.spark.Cluster;
import dev.sparklance.table.ColumnNames;
import java.io.Serializable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The side of a join that is searched.
 *
 * @param byAddress whether a found row is named by its address, which is quicker to fetch than a
 *     stable id
 */
record TableRows(VectorField field, ExactSearch exact, JoinKeys keys, boolean byAddress)
    implements Serializable {
  private static final int HEAP_SHARES_PER_CORE = 10;

  /** Reads the vector, the row's id, its key, and last what names it. */
  ReadSpec read() {
    StructType columns = exact.vectors().columns();
    for (StructField key : keys.columns().fields()) {
      columns = columns.add(key);
    }
    return exact
        .vectors()
        .selecting(
            byAddress ? columns.add(ColumnNames.ROW_ADDRESS, DataTypes.LongType, false) : columns);
  }

  UnsafeProjection keyReader() {
    return keys.ofRows(exact.vectors().columns().size());
  }

  static long idOf(InternalRow row) {
    return row.getLong(1);
  }

  long nameOf(InternalRow row) {
    return byAddress ? row.getLong(row.numFields() - 1) : idOf(row);
  }

  /** The memory that a task of this JVM gives to its queries, and as much again to rows. */
  long blockBytes() {
    return Math.min(
        exact.vectors().costs().joinBlockBytes(),
        Runtime.getRuntime().maxMemory() / HEAP_SHARES_PER_CORE / Cluster.coresOfThisJvm());
  }
}
