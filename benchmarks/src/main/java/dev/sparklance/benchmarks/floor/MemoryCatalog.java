package dev.sparklance.benchmarks.floor;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Storage that costs nothing. {@code memory.a.b} has the rows of {@code a.b}, and a scan of it
 * hands Spark just the rows and columns that it asks for, from batches that are already on the
 * heap.
 */
public final class MemoryCatalog implements TableCatalog {
  public static final String NAME = "memory";

  private record MemoryTable(String name, StructType stored) implements SupportsRead {
    @Override
    @SuppressWarnings("deprecation")
    public StructType schema() {
      return stored;
    }

    @Override
    public Set<TableCapability> capabilities() {
      return Set.of(TableCapability.BATCH_READ);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
      return new MemoryScan.Builder(name, stored);
    }
  }

  private static final Map<Identifier, Table> TABLES = new ConcurrentHashMap<>();

  /** Frees the batches, and forgets the tables. */
  public static void clear() {
    TABLES.clear();
    MemoryScan.clear();
  }

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {}

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Table loadTable(Identifier table) {
    return TABLES.computeIfAbsent(
        table,
        unused ->
            new MemoryTable(
                table.toString(), SparkSession.active().table(table.toString()).schema()));
  }

  @Override
  public Identifier[] listTables(String[] namespace) {
    return TABLES.keySet().toArray(Identifier[]::new);
  }

  @Override
  public Table alterTable(Identifier table, TableChange... changes) {
    throw readOnly();
  }

  @Override
  public boolean dropTable(Identifier table) {
    throw readOnly();
  }

  @Override
  public void renameTable(Identifier from, Identifier to) {
    throw readOnly();
  }

  private static UnsupportedOperationException readOnly() {
    return new UnsupportedOperationException("The catalog " + NAME + " is read-only");
  }
}
