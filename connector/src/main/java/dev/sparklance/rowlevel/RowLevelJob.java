package dev.sparklance.rowlevel;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.filter.RowRequirement;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.TableState;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.TableSchema;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * What Spark sends to each task of a MERGE, UPDATE or DELETE.
 *
 * @param source the columns of Spark's rows, which are the table's
 * @param keepsRowIds whether moved rows should keep their stable ids
 * @param ownsFragments whether each fragment's rows all go to one task, which may then rewrite its
 *     columns
 */
record RowLevelJob(
    FileSpec files,
    StructType source,
    List<RowRequirement> required,
    RewriteCost cost,
    boolean keepsRowIds,
    boolean ownsFragments)
    implements DeltaWriterFactory {
  static RowLevelJob of(
      TableState table, StructType source, Set<String> carriedColumns, boolean ownsFragments) {
    Snapshot base = table.snapshot();
    TableSchema carriedFields =
        base.schema()
            .withFields(
                base.schema().fields().stream()
                    .filter(field -> carriedColumns.contains(field.getName()))
                    .toList());
    StructType assigned =
        new StructType(
            Arrays.stream(source.fields())
                .filter(field -> !carriedColumns.contains(field.name()))
                .toArray(StructField[]::new));
    FileSpec files = FileSpec.matching(base, table.options());
    return new RowLevelJob(
        files,
        source,
        // A DELETE has no columns.
        source.isEmpty() ? List.of() : base.table().naming(() -> files.constraints().on(source)),
        new RewriteCost(
            ReadSpec.of(base, assigned, table.options()),
            ReadSpec.of(base, SparkTypes.VERBATIM.schema(carriedFields), table.options())),
        base.capabilities().keepsRowIds() && base.indexes().isEmpty(),
        ownsFragments);
  }

  /** Reads the columns that updated rows keep. */
  ReadSpec carried() {
    return cost.carried();
  }

  /** Files of just the assigned columns. */
  FileSpec columnFiles() {
    return files.of(cost.fields());
  }

  @Override
  public DeltaWriter<InternalRow> createWriter(int partitionId, long taskId) {
    return new LanceDeltaWriter(this);
  }
}
