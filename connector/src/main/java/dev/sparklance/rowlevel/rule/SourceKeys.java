package dev.sparklance.rowlevel.rule;

import dev.sparklance.scan.LoadedTable;
import dev.sparklance.spark.RowExpressions;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Plans a second pass over a MERGE's source for its keys. A key that this pass missed would be
 * inserted twice, so it reads only what is certain to give the same rows again, or more.
 */
final class SourceKeys {
  private SourceKeys() {}

  /** A plan with one column for each key, or nothing if none can be trusted. */
  static Optional<LogicalPlan> of(LogicalPlan source, List<Expression> keys) {
    if (!keys.stream().allMatch(key -> isRepeatable(key) && Trees.isFrom(key, source))) {
      return Optional.empty();
    }
    if (isRepeatable(source)) {
      return Optional.of(
          new Project(
              Scala.seq(keys.stream().map(key -> Trees.alias(key, "key")).toList()), source));
    }
    if (source instanceof Project project) {
      return of(
          project.child(),
          keys.stream().map(key -> RowExpressions.inline(key, project.projectList())).toList());
    }
    // From here on keys are computed for rows that the source drops, so they must not be able to
    // fail.
    if (source instanceof Aggregate aggregate && aggregate.groupingExpressions().nonEmpty()) {
      List<Expression> grouped =
          keys.stream()
              .map(key -> RowExpressions.inline(key, aggregate.aggregateExpressions()))
              .toList();
      return grouped.stream().allMatch(SourceKeys::isPlain)
          ? of(aggregate.child(), grouped)
          : Optional.empty();
    }
    boolean addsNoKeys =
        source instanceof Filter
            || source instanceof Window
            || source instanceof Sort
            || source instanceof Sample
            || source instanceof GlobalLimit
            || source instanceof LocalLimit
            || source instanceof RepartitionOperation;
    return addsNoKeys && keys.stream().allMatch(SourceKeys::isPlain)
        ? of(source.children().head(), keys)
        : Optional.empty();
  }

  private static boolean isPlain(Expression key) {
    return key instanceof Attribute
        || (key instanceof Cast cast
            && Cast.canUpCast(cast.child().dataType(), cast.dataType())
            && isPlain(cast.child()));
  }

  private static boolean isRepeatable(LogicalPlan plan) {
    boolean repeatableNode =
        plan instanceof Project
            || plan instanceof Filter
            || plan instanceof Union
            || plan instanceof LocalRelation
            || plan instanceof Range
            || plan instanceof OneRowRelation
            || (plan instanceof InMemoryRelation cached
                && cached.cacheBuilder().logicalPlan().deterministic())
            || (plan instanceof LogicalRelation files
                && files.relation() instanceof HadoopFsRelation)
            || (plan instanceof DataSourceV2Relation relation
                && relation.table() instanceof LoadedTable);
    return repeatableNode
        && Scala.list(plan.expressions()).stream().allMatch(SourceKeys::isRepeatable)
        && Scala.list(plan.children()).stream().allMatch(SourceKeys::isRepeatable);
  }

  /**
   * A user's function counts as deterministic unless marked, though many that make keys are not.
   */
  static boolean isRepeatable(Expression expression) {
    return expression.deterministic()
        && !expression.exists(
            part -> part instanceof SubqueryExpression || part instanceof UserDefinedExpression);
  }
}
