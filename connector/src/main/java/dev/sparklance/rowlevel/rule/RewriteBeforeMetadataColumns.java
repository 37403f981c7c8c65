package dev.sparklance.rowlevel.rule;

import dev.sparklance.scan.LoadedTable;
import dev.sparklance.spark.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.analysis.EliminateSubqueryAliases$;
import org.apache.spark.sql.catalyst.analysis.ResolveRowLevelCommandAssignments$;
import org.apache.spark.sql.catalyst.analysis.ResolveTimeZone$;
import org.apache.spark.sql.catalyst.analysis.RewriteMergeIntoTable$;
import org.apache.spark.sql.catalyst.analysis.RewriteUpdateTable$;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MetadataAttribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Has Spark rewrite an UPDATE or MERGE that uses a metadata column as soon as it is resolved. In
 * its next round the analyzer would add all such columns to the target, and then write them too.
 */
public final class RewriteBeforeMetadataColumns extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof UpdateTable || plan instanceof MergeIntoTable)
        || !(EliminateSubqueryAliases$.MODULE$.apply(plan.children().head())
                instanceof DataSourceV2Relation target
            && target.table() instanceof LoadedTable)
        || Scala.list(plan.expressions()).stream()
            .noneMatch(expression -> expression.exists(RewriteBeforeMetadataColumns::isMetadata))) {
      return plan;
    }
    LogicalPlan rewritten = plan;
    for (Rule<LogicalPlan> rule :
        List.of(
            ResolveTimeZone$.MODULE$,
            ResolveRowLevelCommandAssignments$.MODULE$,
            ResolveTimeZone$.MODULE$,
            RewriteUpdateTable$.MODULE$,
            RewriteMergeIntoTable$.MODULE$)) {
      rewritten = rule.apply(rewritten);
    }
    return rewritten;
  }

  private static boolean isMetadata(Expression expression) {
    return expression instanceof AttributeReference column
        && MetadataAttribute.isValid(column.metadata());
  }
}
