package dev.sparklance.scan.rule;

import dev.sparklance.option.Setting;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.LoadedTable;
import dev.sparklance.spark.Trees;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.streaming.StreamingRelationV2;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Has the scans below a call of {@code input_file_name()} read one data file at a time, in tasks.
 */
public final class NameInputFiles extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan.analyzed()) {
      return plan;
    }
    return plan.expressions()
            .exists(expression -> expression.exists(NameInputFiles::asksForTheFile))
        ? withNames(plan)
        : plan.mapChildren(this::apply);
  }

  private static boolean asksForTheFile(Expression expression) {
    return expression instanceof InputFileName
        || expression instanceof InputFileBlockStart
        || expression instanceof InputFileBlockLength;
  }

  private static LogicalPlan withNames(LogicalPlan plan) {
    if (plan instanceof DataSourceV2Relation batch && batch.table() instanceof LoadedTable) {
      CaseInsensitiveStringMap inTasks = with(batch.options(), Settings.DRIVER_LOOKUPS, false);
      return Trees.replacing(plan, batch.options(), with(inTasks, Settings.INPUT_FILE_NAMES, true));
    }
    return plan instanceof StreamingRelationV2 stream && stream.table() instanceof LoadedTable
        ? Trees.replacing(
            plan,
            stream.extraOptions(),
            with(stream.extraOptions(), Settings.INPUT_FILE_NAMES, true))
        : plan.mapChildren(NameInputFiles::withNames);
  }

  private static CaseInsensitiveStringMap with(
      CaseInsensitiveStringMap options, Setting<Boolean> flag, boolean value) {
    Map<String, String> more = new HashMap<>(options.asCaseSensitiveMap());
    more.keySet().removeIf(flag.key()::equalsIgnoreCase);
    more.put(flag.key(), String.valueOf(value));
    return new CaseInsensitiveStringMap(more);
  }
}
