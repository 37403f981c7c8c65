package dev.sparklance;

import dev.sparklance.layout.Layout;
import dev.sparklance.spark.WriterPartitioning;
import dev.sparklance.storage.TableRef;
import dev.sparklance.write.LaidOutTable;
import dev.sparklance.write.NewTableWriteBuilder;
import dev.sparklance.write.TableRequest;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;

/**
 * Stands in for a path that holds no table yet, so that {@code save} can append to it or overwrite
 * it. It cannot be read, which sends Spark to {@link LanceDataSource#createRelation} for the error.
 */
final class UnwrittenTable implements SupportsWrite, LaidOutTable {
  private final TableRef table;
  private volatile Layout layout = Layout.NONE;

  UnwrittenTable(TableRef table) {
    this.table = table;
  }

  @Override
  public String name() {
    return table.name();
  }

  @Override
  @SuppressWarnings("deprecation")
  public StructType schema() {
    return new StructType();
  }

  @Override
  public Set<TableCapability> capabilities() {
    return EnumSet.of(
        TableCapability.BATCH_WRITE, TableCapability.TRUNCATE, TableCapability.ACCEPT_ANY_SCHEMA);
  }

  /** It has whatever partitioning its first writer asks for. */
  @Override
  public Transform[] partitioning() {
    Optional<Transform[]> asked = table.naming(WriterPartitioning::find);
    asked.ifPresent(transforms -> layout = table.naming(() -> Layout.of(transforms)));
    return asked.orElseGet(layout::toTransforms);
  }

  @Override
  public Layout layoutToWrite() {
    return layout;
  }

  /** Columns are nullable, as they are when Spark itself creates a table from a query. */
  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return new NewTableWriteBuilder(
        new TableRequest(table, info.schema().asNullable(), layout, Map.of(), Optional.empty()),
        info);
  }
}
