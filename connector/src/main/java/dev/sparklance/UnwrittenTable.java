package dev.sparklance;

import dev.sparklance.storage.TableRef;
import dev.sparklance.write.NewTableWriteBuilder;
import dev.sparklance.write.TableRequest;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;

/**
 * Stands in for a path that holds no table yet, so that {@code save} can append to it or overwrite
 * it. It cannot be read, which sends Spark to {@link LanceDataSource#createRelation} for the error.
 */
final class UnwrittenTable implements SupportsWrite {
  private final TableRef table;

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

  /** Columns are nullable, as they are when Spark itself creates a table from a query. */
  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return new NewTableWriteBuilder(
        new TableRequest(table, info.schema().asNullable(), Map.of(), Optional.empty()), info);
  }
}
