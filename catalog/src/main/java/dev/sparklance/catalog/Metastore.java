package dev.sparklance.catalog;

import dev.sparklance.LanceTable;
import dev.sparklance.StagingCatalog;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.spark.Scala;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** The entries that Spark's metastore, in memory or Hive's, has for Lance tables. */
final class Metastore {
  private Metastore() {}

  static boolean isTaken(Identifier identifier) {
    return identifier.namespace().length == 1 && catalog().tableExists(name(identifier));
  }

  static Optional<CatalogTable> entry(Identifier identifier) {
    return identifier.namespace().length == 1 ? entry(name(identifier)) : Optional.empty();
  }

  static Optional<CatalogTable> entry(TableIdentifier name) {
    try {
      return Optional.of(catalog().getTableMetadata(name)).filter(Metastore::isLance);
    } catch (AnalysisException absent) {
      return Optional.empty();
    }
  }

  static List<CatalogTable> entries(String database) {
    if (!catalog().databaseExists(database)) {
      return List.of();
    }
    ExternalCatalog store = catalog().externalCatalog();
    String stored = catalog().getDatabaseMetadata(database).name();
    return Scala.list(store.getTablesByName(stored, store.listTables(stored))).stream()
        .filter(Metastore::isLance)
        .toList();
  }

  static String currentDatabase() {
    return catalog().getCurrentDatabase();
  }

  static String path(CatalogTable entry) {
    return CatalogUtils.URIToString(entry.location());
  }

  /** The table, if the metastore would move or delete its directory along with its name. */
  static Optional<Snapshot> managed(CatalogTable entry) {
    return entry.tableType().equals(CatalogTableType.MANAGED())
        ? Snapshot.findLatest(table(entry))
        : Optional.empty();
  }

  /** Removes an entry without opening its table, which may be what failed. */
  static void remove(Identifier identifier) {
    catalog().dropTable(name(identifier), /* ignoreIfNotExists= */ true, /* purge= */ false);
  }

  /** The Lance table is the truth. The metastore's copy is for the tools that read only that. */
  @SuppressWarnings("deprecation")
  static void copySchema(CatalogTable entry) {
    StructType schema =
        CharVarcharUtils.replaceCharVarcharWithStringInSchema(
            LanceTable.of(Snapshot.latest(table(entry)), Map.of(), Map.of()).schema());
    // Hive logs an error for each such change, before Spark stores it in its own way.
    if (!schema.equals(entry.schema())) {
      catalog()
          .externalCatalog()
          .alterTableDataSchema(entry.database(), entry.identifier().table(), schema);
    }
  }

  static boolean isLance(String provider) {
    return StagingCatalog.isLance(Map.of(TableCatalog.PROP_PROVIDER, provider));
  }

  private static boolean isLance(CatalogTable entry) {
    return entry.provider().isDefined() && isLance(entry.provider().get());
  }

  private static TableRef table(CatalogTable entry) {
    return TableRef.atPath(path(entry), StorageOptions.NONE);
  }

  private static TableIdentifier name(Identifier identifier) {
    return new TableIdentifier(identifier.name(), Option.apply(identifier.namespace()[0]));
  }

  private static SessionCatalog catalog() {
    return SparkSession.active().sessionState().catalog();
  }
}
