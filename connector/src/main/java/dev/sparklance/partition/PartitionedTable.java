package dev.sparklance.partition;

import dev.sparklance.commit.Committer;
import dev.sparklance.commit.conflict.ReadSet;
import dev.sparklance.error.Refusal;
import dev.sparklance.layout.Layout;
import dev.sparklance.layout.PartitionKey;
import dev.sparklance.layout.StoredLayout;
import dev.sparklance.scan.LoadedTable;
import dev.sparklance.scan.PartitionedRows;
import dev.sparklance.scan.TableState;
import dev.sparklance.write.WriteAuditPublish;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.SupportsAtomicPartitionManagement;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * SHOW PARTITIONS, DROP PARTITION and TRUNCATE PARTITION. A partition exists for as long as it has
 * rows.
 */
public interface PartitionedTable extends SupportsAtomicPartitionManagement, LoadedTable {

  @Override
  default StructType partitionSchema() {
    return snapshot().layout().keyType(snapshot().schema());
  }

  @Override
  default InternalRow[] listPartitionIdentifiers(String[] names, InternalRow values) {
    StructType type = partitionSchema();
    PartitionKey wanted =
        PartitionKey.of(
            values,
            new StructType(Arrays.stream(names).map(type::apply).toArray(StructField[]::new)));
    TableState table = state(Map.of());
    return rowsOf(table).sizesIn(table.snapshot().fragments()).keySet().stream()
        .filter(
            key ->
                Arrays.deepEquals(
                    wanted.values(),
                    Arrays.stream(names)
                        .<@Nullable Object>map(name -> key.values()[type.fieldIndex(name)])
                        .toArray()))
        .map(PartitionKey::toRow)
        .toArray(InternalRow[]::new);
  }

  @Override
  default boolean dropPartitions(InternalRow[] partitions) {
    TableState table = writableState(Map.of());
    WriteAuditPublish.checkWrite(table.snapshot(), table.options());
    Set<PartitionKey> keys =
        Arrays.stream(partitions)
            .map(row -> PartitionKey.of(row, partitionSchema()))
            .collect(Collectors.toSet());
    return Committer.commit(
            rowsOf(table).replace(keys, List.of(), "drop_partitions", ReadSet.NOTHING),
            table.options())
        .isPresent();
  }

  @Override
  default boolean truncatePartition(InternalRow partition) {
    return dropPartition(partition);
  }

  @Override
  default boolean truncatePartitions(InternalRow[] partitions) {
    return dropPartitions(partitions);
  }

  @Override
  default Map<String, String> loadPartitionMetadata(InternalRow partition) {
    return Map.of();
  }

  @Override
  default void createPartitions(InternalRow[] partitions, Map<String, String>[] properties) {
    throw Refusal.unsupported(
        snapshot().table(),
        "a partition cannot be added, as it exists once it has rows. Insert them.");
  }

  @Override
  default void replacePartitionMetadata(InternalRow partition, Map<String, String> properties) {
    throw Refusal.unsupported(
        snapshot().table(), "a partition has no properties or location. Leave them out.");
  }

  /** Under the partitioning that Spark resolved the statement with. */
  private PartitionedRows rowsOf(TableState table) {
    Layout layout =
        snapshot()
            .table()
            .naming(
                () ->
                    StoredLayout.whole(snapshot().metadata())
                        .resolvedIn(table.snapshot().schema()));
    return new PartitionedRows(table.snapshot(), layout, table.options());
  }
}
