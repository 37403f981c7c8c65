package dev.sparklance.scan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.spark.Trees;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** A Lance table as a plan holds it, for the Catalyst rules of each feature. */
public interface LoadedTable extends Table, TableSource, ScanHints.Source {
  /** The name of the hidden catalog that holds the tables of {@code format("lance")}. */
  String PATH_CATALOG = "_lance_paths";

  /** The Lance table of a relation, also if that is the target of a row-level change. */
  static Optional<LoadedTable> of(DataSourceV2Relation relation) {
    Table table =
        relation.table() instanceof RowLevelOperationTable changing
            ? changing.table()
            : relation.table();
    return table instanceof LoadedTable lance ? Optional.of(lance) : Optional.empty();
  }

  /** The version that the table was loaded at. */
  Snapshot snapshot();

  /** This table, or the branch that the options name, with them for all that is done with it. */
  LoadedTable withOptions(Map<String, String> options);

  /** This table as if it were in no catalog, so that Spark does not evolve its schema. */
  LoadedTable withFixedSchema();

  /** This table as the target of a statement. */
  LoadedTable withStatement(StatementContext statement);

  /** Whether both come from one load, whatever options they have been given since. */
  boolean isSameLoad(LoadedTable other);

  /** Whether an option has chosen the branch, so that the table's name does not tell it. */
  boolean isLoadedWithBranch();

  /** The relation of a plan, with this table and its columns in place of the one that it has. */
  @SuppressWarnings("deprecation")
  default DataSourceV2Relation replaceIn(DataSourceV2Relation relation) {
    return Trees.replacing(
        Trees.replacing(relation, relation.table(), this),
        relation.output(),
        DataTypeUtils.toAttributes(
            CharVarcharUtils.replaceCharVarcharWithStringInSchema(schema())));
  }
}
