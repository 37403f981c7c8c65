package dev.sparklance;

import dev.sparklance.commit.Committer;
import dev.sparklance.commit.change.DefineTable;
import dev.sparklance.commit.change.TableDefinition;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.layout.Layout;
import dev.sparklance.option.SettingKeys;
import dev.sparklance.schema.Declarations;
import dev.sparklance.storage.TableRef;
import dev.sparklance.write.TableRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.slf4j.LoggerFactory;

/**
 * The tables that Spark declares with a schema and then expects to find: those in its own catalog,
 * which creates nothing but a metastore entry, and a stream's sink.
 */
final class DeclaredTables {
  private DeclaredTables() {}

  /** Spark shows a managed table to its source once before it has a path. */
  static Table withoutPath(StructType columns) {
    return new Table() {
      @Override
      public String name() {
        return "a new Lance table";
      }

      @Override
      @SuppressWarnings("deprecation")
      public StructType schema() {
        return columns;
      }

      @Override
      public Set<TableCapability> capabilities() {
        return Set.of();
      }
    };
  }

  /** An entry whose table is yet to be written, or gone. It can be dropped, but not used. */
  static Table missing(TableRef table, StructType columns) {
    return new Missing(table, columns);
  }

  private record Missing(TableRef table, StructType declared)
      implements SupportsRead, SupportsWrite {
    @Override
    public String name() {
      return table.name();
    }

    @Override
    @SuppressWarnings("deprecation")
    public StructType schema() {
      return declared;
    }

    @Override
    public Set<TableCapability> capabilities() {
      return Set.of(
          TableCapability.BATCH_READ, TableCapability.BATCH_WRITE, TableCapability.TRUNCATE);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
      throw TableDirectory.notATable(table);
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
      throw TableDirectory.notATable(table);
    }
  }

  /**
   * {@code entries} are options and table properties alike, which Spark does not tell apart here.
   */
  static Table open(
      TableRef table, StructType columns, Transform[] partitions, Map<String, String> entries) {
    Layout layout = table.naming(() -> Layout.of(partitions));
    Map<String, String> settings = new HashMap<>(entries);
    settings
        .keySet()
        .removeIf(key -> SettingKeys.find(key).filter(SettingKeys::isProperty).isEmpty());
    if (Snapshot.findLatest(table).isEmpty() && columns.nonEmpty()) {
      Map<String, String> properties = new HashMap<>(entries);
      properties
          .keySet()
          .removeIf(
              key ->
                  !settings.containsKey(key)
                      && !Declarations.isDeclaration(key)
                      && !key.startsWith(TableRequest.METADATA_PREFIX));
      TableDefinition definition =
          new TableRequest(table, columns, layout, properties, Optional.empty()).define(Map.of());
      try {
        Committer.commit(
            new DefineTable(definition, Optional.empty(), DefineTable.Intent.CREATE, List.of()),
            definition.files().options());
      } catch (DefineTable.LostCreation e) {
        LoggerFactory.getLogger(DeclaredTables.class).debug("Another session created it first", e);
      }
    }
    Snapshot latest = Snapshot.latest(table);
    table.check(() -> latest.layout().require(layout, latest.schema()));
    return LanceTable.of(latest, Map.of(), Map.of());
  }
}
