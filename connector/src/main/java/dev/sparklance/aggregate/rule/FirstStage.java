package dev.sparklance.aggregate.rule;

import dev.sparklance.scan.AggregateSource;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.TableScan;
import dev.sparklance.spark.Conditions;
import dev.sparklance.spark.RowExpressions;
import dev.sparklance.spark.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;

/**
 * The first stage of an aggregation that reads straight from a Lance table, in terms of that
 * table's columns.
 *
 * @param rows the read, whose filter leaves nothing for Spark to check
 */
record FirstStage(
    HashAggregateExec stage,
    AggregateSource source,
    ReadSpec rows,
    List<Expression> keys,
    List<DeclarativeAggregate> functions) {
  /** Inlining a long chain of projections can take exponential time. */
  private static final int MAX_STEPS = 3;

  static Optional<FirstStage> of(SparkPlan plan) {
    return plan instanceof HashAggregateExec stage ? overScan(stage) : Optional.empty();
  }

  private static boolean isFirstStage(HashAggregateExec stage) {
    List<NamedExpression> expected = Scala.list(stage.groupingExpressions());
    for (AggregateExpression each : Scala.list(stage.aggregateExpressions())) {
      if (each.mode() != Partial$.MODULE$
          || each.isDistinct()
          || each.filter().isDefined()
          || !(each.aggregateFunction() instanceof DeclarativeAggregate)) {
        return false;
      }
      expected.addAll(Scala.list(each.aggregateFunction().inputAggBufferAttributes()));
    }
    return stage.requiredChildDistributionExpressions().isEmpty()
        && stage.outputPartitioning() instanceof UnknownPartitioning
        && Scala.list(stage.output()).stream()
            .map(Attribute::exprId)
            .toList()
            .equals(expected.stream().map(NamedExpression::exprId).toList());
  }

  private static Optional<FirstStage> overScan(HashAggregateExec stage) {
    List<SparkPlan> steps = new ArrayList<>();
    SparkPlan source = stage.child();
    while (source instanceof ProjectExec || source instanceof FilterExec) {
      steps.add(source);
      source = source.children().head();
    }
    // The stage is looked at last: above a join that has no shuffles yet, it may have no
    // partitioning.
    if (steps.size() > MAX_STEPS
        || !(source instanceof BatchScanExec scan)
        || !(scan.scan() instanceof TableScan lance)
        || !Scala.list(scan.runtimeFilters()).stream().allMatch(FirstStage::isUnused)
        || !isFirstStage(stage)) {
      return Optional.empty();
    }
    return lance.forAggregation().flatMap(rows -> overScan(stage, steps, scan, rows));
  }

  /** {@code steps} lie between the stage and its scan, the nearest to the stage first. */
  private static Optional<FirstStage> overScan(
      HashAggregateExec stage, List<SparkPlan> steps, SparkPlan scan, AggregateSource source) {
    List<Predicate> checks = new ArrayList<>();
    for (int i = 0; i < steps.size(); i++) {
      if (steps.get(i) instanceof FilterExec filter
          && !collect(ofScan(filter.condition(), steps.subList(i, steps.size()), scan), checks)) {
        return Optional.empty();
      }
    }
    List<Expression> keys =
        Scala.list(stage.groupingExpressions()).stream()
            .map(
                key ->
                    ofScan(
                        key instanceof Alias alias ? alias.child() : (Expression) key, steps, scan))
            .toList();
    List<DeclarativeAggregate> functions =
        Scala.list(stage.aggregateExpressions()).stream()
            .map(each -> (DeclarativeAggregate) ofScan(each.aggregateFunction(), steps, scan))
            .toList();
    return source.passing(checks).map(rows -> new FirstStage(stage, source, rows, keys, functions));
  }

  private static boolean isUnused(Expression runtimeFilter) {
    return runtimeFilter instanceof DynamicPruningExpression pruning
        && pruning.child().equals(Literal.TrueLiteral());
  }

  /** Adds each part of a condition, and says whether all of them could be. */
  private static boolean collect(Expression condition, List<Predicate> parts) {
    return Conditions.conjuncts(condition)
        .allMatch(part -> Conditions.toPredicate(part).map(parts::add).isPresent());
  }

  /** An expression in terms of the scan's columns, under the names that the table has for them. */
  private static Expression ofScan(Expression expression, List<SparkPlan> steps, SparkPlan scan) {
    Expression inlined = expression;
    for (SparkPlan step : steps) {
      if (step instanceof ProjectExec project) {
        inlined = RowExpressions.inline(inlined, project.projectList());
      }
    }
    return Conditions.withNamesOf(Scala.list(scan.output()), inlined);
  }
}
