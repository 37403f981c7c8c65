package dev.sparklance.write.rule;

import dev.sparklance.error.Refusal;
import dev.sparklance.scan.LoadedTable;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.MetadataAttribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.streaming.StreamingRelationV2;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;

/** Makes up for two steps that Spark takes for a table's columns only in a batch query. */
public final class StreamedColumns extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof StreamingRelationV2 source && source.table() instanceof LoadedTable table) {
      return plan.mapExpressions(
          column ->
              column instanceof AttributeReference attribute ? streamed(table, attribute) : column);
    }
    return plan.isStreaming() ? plan.mapChildren(this::apply) : plan;
  }

  private static Attribute streamed(LoadedTable table, AttributeReference column) {
    if (MetadataAttribute.isValid(column.metadata())) {
      // Spark would expect the column from a scan that it never tells of it.
      throw Refusal.unsupported(
          table.snapshot().table(),
          "a stream cannot read metadata columns, such as _rowid. Leave them out, or read them"
              + " in a batch query.");
    }
    // Spark fails on a CHAR or VARCHAR that it has not turned into a STRING.
    return column.withDataType(CharVarcharUtils.replaceCharVarcharWithString(column.dataType()));
  }
}
