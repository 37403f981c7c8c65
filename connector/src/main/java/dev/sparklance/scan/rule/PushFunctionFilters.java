package dev.sparklance.scan.rule;

import dev.sparklance.filter.FunctionFilters;
import dev.sparklance.scan.ScanHints;
import dev.sparklance.scan.TableState;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.spark.Conditions;
import dev.sparklance.spark.Scala;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Hands a scan the conditions on arrays and JSON, which Spark does not offer it. They stay in the
 * plan too, so Spark has the last word on NULLs.
 */
public final class PushFunctionFilters extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof Filter filter
        && filter.child() instanceof DataSourceV2Relation relation
        && FunctionFilters.mayApplyTo(filter.condition())) {
      return ScanHints.stateOf(relation).map(table -> push(filter, relation, table)).orElse(plan);
    }
    return plan.mapChildren(this::apply);
  }

  private static LogicalPlan push(Filter filter, DataSourceV2Relation relation, TableState table) {
    FunctionFilters translator = new FunctionFilters(table.snapshot().metadata(), table.options());
    var narrowing =
        dev.sparklance.filter.Filter.allOf(
            Conditions.conjuncts(filter.condition())
                .takeWhile(Expression::deterministic)
                .filter(FunctionFilters::mayApplyTo)
                .flatMap(
                    part ->
                        translator
                            .translate(Conditions.withNamesOf(Scala.list(relation.output()), part))
                            .stream())
                .limit(CostModel.MOST_FILTERS)
                .toList());
    return narrowing.keepsAll()
        ? filter
        : new Filter(
            filter.condition(),
            ScanHints.change(relation, hints -> hints.narrowedBy(table.snapshot(), narrowing)));
  }
}
