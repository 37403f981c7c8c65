package dev.sparklance.rowlevel;

import dev.sparklance.engine.FileSpec;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.read.ReadSpec;
import dev.sparklance.read.TableState;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.TableSchema;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.types.StructType;

/**
 * What Spark sends to each task of a MERGE, UPDATE or DELETE.
 *
 * @param source the columns of Spark's rows, which are the table's
 * @param carried reads the columns that updated rows keep
 * @param keepsRowIds whether updated rows should keep their stable ids
 */
record RowChangeJob(FileSpec files, StructType source, ReadSpec carried, boolean keepsRowIds)
    implements DeltaWriterFactory {
  static RowChangeJob of(TableState table, StructType source, Set<String> carriedColumns) {
    Snapshot base = table.snapshot();
    TableSchema carriedFields =
        base.schema()
            .withFields(
                base.schema().fields().stream()
                    .filter(field -> carriedColumns.contains(field.getName()))
                    .toList());
    ReadSpec carried =
        ReadSpec.of(base, SparkTypes.VERBATIM.schema(carriedFields), table.options());
    return new RowChangeJob(
        FileSpec.matching(base, table.options()),
        source,
        carried,
        base.hasStableRowIds() && base.indexes().isEmpty());
  }

  @Override
  public DeltaWriter<InternalRow> createWriter(int partitionId, long taskId) {
    return new RowChangeWriter(this);
  }
}
