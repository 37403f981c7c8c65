package dev.sparklance;

import dev.sparklance.commit.AfterCommit;
import dev.sparklance.commit.change.DefineTable;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.layout.Layout;
import dev.sparklance.spark.SparkRelease;
import dev.sparklance.storage.TableRef;
import dev.sparklance.write.StagedLanceTable;
import dev.sparklance.write.TableRequest;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableCatalogCapability;
import org.apache.spark.sql.connector.expressions.Transform;

/** The six ways in which Spark creates or replaces a table, as one. */
@SuppressWarnings("deprecation") // Spark 4.0 lacks the methods that take a TableInfo.
public abstract class StagingCatalog implements ConstraintCatalog {
  /** What the statement expects to find. */
  public enum Expectation {
    ABSENT,
    PRESENT,
    EITHER
  }

  /** Where a table is to be stored, and how the catalog records it once it is. */
  public record Placement(TableRef table, Runnable record) {}

  /** Finds the place for a table that is being created or replaced. */
  public abstract Placement place(
      Identifier identifier, Map<String, String> properties, Expectation expected)
      throws NoSuchNamespaceException, NoSuchTableException, TableAlreadyExistsException;

  @Override
  public Set<TableCatalogCapability> capabilities() {
    return SparkRelease.withConstraints(
        Set.of(TableCatalogCapability.SUPPORT_COLUMN_DEFAULT_VALUE));
  }

  /** Whether a table's properties ask for this format, as they do if they name none. */
  public static boolean isLance(Map<String, String> properties) {
    String provider = properties.getOrDefault(TableCatalog.PROP_PROVIDER, LanceDataSource.NAME);
    return provider.equalsIgnoreCase(LanceDataSource.NAME)
        || provider.equals(LanceDataSource.class.getName());
  }

  @Override
  public Table createTable(
      Identifier identifier,
      Column[] columns,
      Transform[] partitions,
      Map<String, String> properties)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    StagedTable staged = stageCreate(identifier, columns, partitions, properties);
    staged.commitStagedChanges();
    return AfterCommit.call(staged.name(), "load it", () -> loadTable(identifier));
  }

  @Override
  public StagedTable stageCreate(
      Identifier identifier,
      Column[] columns,
      Transform[] partitions,
      Map<String, String> properties) {
    return stage(identifier, columns, partitions, properties, Expectation.ABSENT);
  }

  @Override
  public StagedTable stageReplace(
      Identifier identifier,
      Column[] columns,
      Transform[] partitions,
      Map<String, String> properties) {
    return stage(identifier, columns, partitions, properties, Expectation.PRESENT);
  }

  @Override
  public StagedTable stageCreateOrReplace(
      Identifier identifier,
      Column[] columns,
      Transform[] partitions,
      Map<String, String> properties) {
    return stage(identifier, columns, partitions, properties, Expectation.EITHER);
  }

  private StagedTable stage(
      Identifier identifier,
      Column[] columns,
      Transform[] partitions,
      Map<String, String> properties,
      Expectation expected) {
    try {
      Placement placement = place(identifier, properties, expected);
      TableRef table = placement.table();
      Layout layout = table.naming(() -> Layout.of(partitions));
      if (!isLance(properties)) {
        throw Refusal.unsupported(
            table,
            "it cannot be USING %s in a Lance catalog. Write USING lance."
                .formatted(properties.get(TableCatalog.PROP_PROVIDER)));
      }
      Optional<Snapshot> existing = Snapshot.findLatest(table);
      if (expected == Expectation.ABSENT && existing.isPresent()) {
        throw new TableAlreadyExistsException(QuotingUtils.quoteIdentifier(table.name()));
      }
      if (expected == Expectation.PRESENT && existing.isEmpty()) {
        throw new NoSuchTableException(identifier);
      }
      return new StagedLanceTable(
          new TableRequest(
              table, CatalogV2Util.v2ColumnsToStructType(columns), layout, properties, existing),
          expected == Expectation.ABSENT ? DefineTable.Intent.CREATE : DefineTable.Intent.REPLACE,
          placement.record());
    } catch (AnalysisException e) {
      // Each of Spark's methods declares only some of these, and Spark catches them all.
      return ExceptionUtils.rethrow(e);
    }
  }
}
