package dev.sparklance;

import static dev.sparklance.spark.ConstraintSyntax.columns;
import static dev.sparklance.spark.ConstraintSyntax.partitions;
import static dev.sparklance.spark.ConstraintSyntax.properties;

import dev.sparklance.filter.CheckConstraints;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableInfo;

/**
 * From Spark 4.1 on, hands a new table's constraints to the methods that Spark 4.0 has too, as
 * properties.
 */
@SuppressWarnings("deprecation")
public interface ConstraintCatalog extends StagingTableCatalog {
  @Override
  default Table createTable(Identifier identifier, TableInfo table)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    return createTable(
        identifier,
        columns(table),
        partitions(table),
        properties(table, CheckConstraints.PROPERTY_PREFIX));
  }

  @Override
  default StagedTable stageCreate(Identifier identifier, TableInfo table)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    return stageCreate(
        identifier,
        columns(table),
        partitions(table),
        properties(table, CheckConstraints.PROPERTY_PREFIX));
  }

  @Override
  default StagedTable stageReplace(Identifier identifier, TableInfo table)
      throws NoSuchNamespaceException, NoSuchTableException {
    return stageReplace(
        identifier,
        columns(table),
        partitions(table),
        properties(table, CheckConstraints.PROPERTY_PREFIX));
  }

  @Override
  default StagedTable stageCreateOrReplace(Identifier identifier, TableInfo table)
      throws NoSuchNamespaceException {
    return stageCreateOrReplace(
        identifier,
        columns(table),
        partitions(table),
        properties(table, CheckConstraints.PROPERTY_PREFIX));
  }
}
