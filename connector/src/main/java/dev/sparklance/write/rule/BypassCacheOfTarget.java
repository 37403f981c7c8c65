package dev.sparklance.write.rule;

import dev.sparklance.scan.LoadedTable;
import dev.sparklance.spark.Trees;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RowLevelWrite;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.execution.CacheManager;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.Option;

/**
 * Makes a write read its own table from storage, though the table is cached. The cache may lack
 * what others have written, and the commit would take the write to have read nothing. A cached
 * query of the table is still used, as its rows are what the user chose to keep.
 */
public final class BypassCacheOfTarget extends Rule<LogicalPlan> {
  private final org.apache.spark.sql.classic.SparkSession session;

  public BypassCacheOfTarget(SparkSession session) {
    this.session = (org.apache.spark.sql.classic.SparkSession) session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan instanceof V2WriteCommand write
            && (write instanceof RowLevelWrite change ? change.originalTable() : write.table())
                instanceof DataSourceV2Relation relation
            && relation.table() instanceof LoadedTable target
            && !cache().isEmpty()
        ? plan.mapChildren(query -> bypass(target, query))
        : plan;
  }

  private LogicalPlan bypass(LoadedTable target, LogicalPlan plan) {
    if (plan instanceof DataSourceV2Relation relation && target.equals(relation.table())) {
      // The cache knows a relation by its catalog and identifier too.
      return Trees.construct(
          DataSourceV2Relation.class,
          relation.table(),
          relation.output(),
          Option.empty(),
          Option.apply(Identifier.of(new String[0], target.name())),
          relation.options());
    }
    if (!(plan.canonicalized() instanceof DataSourceV2Relation)
        && cache().lookupCachedData(session, plan).isDefined()) {
      return plan;
    }
    return plan.mapChildren(child -> bypass(target, child))
        .mapExpressions(expression -> bypass(target, expression));
  }

  private Expression bypass(LoadedTable target, Expression expression) {
    return expression instanceof SubqueryExpression subquery
        ? subquery.withNewPlan(bypass(target, subquery.plan()))
        : expression.mapChildren(child -> bypass(target, child));
  }

  private CacheManager cache() {
    return session.sharedState().cacheManager();
  }
}
