package dev.sparklance.write.rule;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.layout.Layout;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.LoadedTable;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import dev.sparklance.storage.Location;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Makes an overwrite of a {@code saveAsTable}, {@code replace} or {@code createOrReplace} with the
 * option {@code replaceWhere}, {@code mergeSchema} or a dynamic {@code partitionOverwriteMode}.
 * Spark plans these as a new table, which would lack the other rows or columns.
 */
public final class ReplaceRowsNotTable extends Rule<LogicalPlan> {
  private final SparkSession session;

  public ReplaceRowsNotTable(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof ReplaceTableAsSelect replace)
        || !(replace.name() instanceof UnresolvedIdentifier name)
        || !keepsPartOfTable(
            new CaseInsensitiveStringMap(CollectionConverters.asJava(replace.writeOptions())))) {
      return plan;
    }
    return LanceNames.relation(
            session,
            new UnresolvedRelation(name.nameParts(), CaseInsensitiveStringMap.empty(), false))
        .filter(
            relation ->
                relation.table() instanceof LoadedTable table && keepsDefinition(replace, table))
        .map(relation -> Trees.overwrite(relation, replace.query(), replace.writeOptions()))
        .orElse(plan);
  }

  private static boolean keepsPartOfTable(CaseInsensitiveStringMap options) {
    return options.containsKey(Settings.REPLACE_WHERE.key())
        || options.getOrDefault(Settings.MERGE_SCHEMA.key(), "").strip().equalsIgnoreCase("true")
        || options
            .getOrDefault(Settings.PARTITION_OVERWRITE_MODE.key(), "")
            .strip()
            .equalsIgnoreCase("dynamic");
  }

  /** If it asks for more than rows, the staged table refuses it. */
  private static boolean keepsDefinition(ReplaceTableAsSelect replace, LoadedTable table) {
    TableSpecBase spec = replace.tableSpec();
    Snapshot stored = table.snapshot();
    return stored
            .table()
            .naming(
                () ->
                    stored
                        .layout()
                        .satisfies(
                            Layout.of(Scala.list(replace.partitioning()).toArray(Transform[]::new)),
                            stored.schema()))
        && spec.properties().isEmpty()
        && spec.location()
            .forall(path -> Location.parse(path).equals(table.snapshot().table().location()));
  }
}
