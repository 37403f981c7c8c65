package dev.sparklance.metadata;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.layout.Layout;
import dev.sparklance.layout.PartitionKey;
import dev.sparklance.option.Options;
import dev.sparklance.scan.PartitionedRows;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** One row for each partition. */
final class PartitionRows {

  static final String COLUMNS =
      "partition STRUCT<>, live_rows BIGINT, fragments BIGINT, bytes BIGINT";

  private PartitionRows() {}

  /** The rows have the key of the partitioning that {@code loaded} had. */
  static Table table(String name, Snapshot loaded, Supplier<Snapshot> current) {
    Layout layout = loaded.layout();
    StructType key = layout.keyType(loaded.schema());
    StructField[] columns = StructType.fromDDL(COLUMNS).fields().clone();
    columns[0] = DataTypes.createStructField(columns[0].name(), key, false);
    return new RowsTable(name, new StructType(columns), () -> of(current.get(), layout, key));
  }

  private static List<Row> of(Snapshot snapshot, Layout layout, StructType key) {
    Layout resolved = snapshot.table().naming(() -> layout.resolvedIn(snapshot.schema()));
    var toRow = CatalystTypeConverters.createToScalaConverter(key);
    return new PartitionedRows(
            snapshot, resolved, Options.of(Map.of()).withTable(snapshot.properties()))
        .sizesIn(snapshot.fragments()).entrySet().stream()
            .sorted(Map.Entry.comparingByKey(PartitionKey.order(key)))
            .map(
                partition ->
                    RowFactory.create(
                        toRow.apply(partition.getKey().toRow()),
                        partition.getValue().rows(),
                        partition.getValue().fragments(),
                        partition.getValue().bytes()))
            .toList();
  }
}
