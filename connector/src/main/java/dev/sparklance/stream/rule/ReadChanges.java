package dev.sparklance.stream.rule;

import dev.sparklance.option.Setting;
import dev.sparklance.option.Settings;
import dev.sparklance.option.Use;
import dev.sparklance.scan.LoadedTable;
import dev.sparklance.spark.InnerQuery;
import dev.sparklance.spark.Trees;
import dev.sparklance.stream.ChangesTable;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.streaming.StreamingRelationV2;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Gives a read with the option {@code changes} or {@code skip_deletes} the table that serves it.
 * That has other columns, so it must be in place before Spark resolves anything above it.
 */
public final class ReadChanges extends Rule<LogicalPlan> {
  private static final TreeNodeTag<Boolean> BEING_RESOLVED =
      new TreeNodeTag<>("lance.changesBeingResolved");

  private final SparkSession session;

  public ReadChanges(SparkSession session) {
    this.session = session;
  }

  /** Whether a read's options need this rule. */
  public static boolean isAsked(Map<String, String> options) {
    return isOn(options, Settings.CHANGES) || isOn(options, Settings.SKIP_DELETES);
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan.analyzed()) {
      return plan;
    }
    if (plan instanceof UnresolvedRelation name
        && isAsked(name.options())
        && name.getTagValue(BEING_RESOLVED).isEmpty()) {
      name.setTagValue(BEING_RESOLVED, true);
      LogicalPlan found = session.sessionState().analyzer().execute(name);
      name.unsetTagValue(BEING_RESOLVED);
      return found.exists(ReadChanges::readsChanges) ? found : plan;
    }
    if (plan instanceof DataSourceV2Relation batch
        && batch.table() instanceof LoadedTable table
        && isAsked(batch.options())) {
      return InnerQuery.relation(changes(table, batch.options(), false));
    }
    if (plan instanceof StreamingRelationV2 stream
        && stream.table() instanceof LoadedTable table
        && isAsked(stream.extraOptions())) {
      ChangesTable changes = changes(table, stream.extraOptions(), true);
      return Trees.replacing(
          Trees.replacing(stream, table, changes),
          stream.output(),
          DataTypeUtils.toAttributes(changes.schema()));
    }
    return plan.mapChildren(this::apply);
  }

  private static ChangesTable changes(
      LoadedTable table, CaseInsensitiveStringMap options, boolean streaming) {
    Map<String, String> given = options.asCaseSensitiveMap();
    Use plain = streaming ? Use.READ_STREAM : Use.READ;
    Use ofChanges = streaming ? Use.READ_CHANGES_STREAM : Use.READ_CHANGES;
    table
        .snapshot()
        .table()
        .check(() -> (isOn(options, Settings.CHANGES) ? ofChanges : plain).check(given));
    return ChangesTable.ofOptions(table.state(given), streaming);
  }

  private static boolean readsChanges(LogicalPlan plan) {
    return (plan instanceof DataSourceV2Relation batch && batch.table() instanceof ChangesTable)
        || (plan instanceof StreamingRelationV2 stream && stream.table() instanceof ChangesTable);
  }

  private static boolean isOn(Map<String, String> options, Setting<Boolean> flag) {
    return Boolean.parseBoolean(StringUtils.strip(options.get(flag.key())));
  }
}
