package dev.sparklance.scan.rule;

import dev.sparklance.filter.FilterTranslator;
import dev.sparklance.filter.RowCondition;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.ScanHints;
import dev.sparklance.scan.TableState;
import dev.sparklance.scan.plan.ConstantCondition;
import dev.sparklance.spark.Conditions;
import dev.sparklance.spark.Scala;
import dev.sparklance.table.DataFragment;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.RoaringBitmap;

/**
 * Skips fragments by the conditions that Lance cannot take, such as {@code month(day) = 2}, where
 * their columns are constant. A condition that this decides for every fragment leaves the plan.
 */
public final class SkipByConstants extends Rule<LogicalPlan> {

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof Filter filter && filter.child() instanceof DataSourceV2Relation relation) {
      return ScanHints.stateOf(relation)
          .filter(
              table ->
                  table.options().get(Settings.PUSHDOWN)
                      && table.snapshot().capabilities().canFilter())
          .map(table -> skip(filter, relation, table))
          .orElse(plan);
    }
    return plan.mapChildren(this::apply);
  }

  private static LogicalPlan skip(Filter filter, DataSourceV2Relation relation, TableState table) {
    List<Expression> parts = Conditions.conjuncts(filter.condition()).toList();
    Map<Expression, ConstantCondition> decidable = new LinkedHashMap<>();
    for (Expression part : parts) {
      onConstants(Conditions.withNamesOf(Scala.list(relation.output()), part), table)
          .ifPresent(condition -> decidable.put(part, condition));
    }
    if (decidable.isEmpty()) {
      return filter;
    }
    List<DataFragment> all = table.snapshot().fragments();
    List<DataFragment> kept =
        all.stream()
            .filter(
                fragment ->
                    decidable.values().stream()
                        .allMatch(condition -> condition.decide(fragment).orElse(true)))
            .toList();
    if (kept.size() == all.size()) {
      return filter;
    }
    decidable
        .values()
        .removeIf(
            condition -> kept.stream().anyMatch(fragment -> condition.decide(fragment).isEmpty()));
    LogicalPlan hinted =
        ScanHints.change(
            relation,
            hints ->
                hints.within(table.snapshot(), RoaringBitmap.bitmapOf(DataFragment.ids(kept))));
    return parts.stream()
        .filter(part -> !decidable.containsKey(part))
        .reduce(And::new)
        .<LogicalPlan>map(rest -> new Filter(rest, hinted))
        .orElse(hinted);
  }

  private static Optional<ConstantCondition> onConstants(Expression part, TableState table) {
    FilterTranslator translator =
        new FilterTranslator(table.snapshot().metadata(), table.options());
    if (!part.deterministic()
        || part.exists(PlanExpression.class::isInstance)
        || Conditions.toPredicate(part).filter(translator::isComplete).isPresent()) {
      return Optional.empty();
    }
    StructType tested = DataTypeUtils.fromAttributes(part.references().toSeq());
    // A UDF may be slow or need an executor, so the driver runs it only where Spark's own formats
    // would.
    if (part.exists(UserDefinedExpression.class::isInstance)
        && (tested.isEmpty()
            || !Arrays.stream(tested.fieldNames())
                .allMatch(table.snapshot().layout()::partitionsBy))) {
      return Optional.empty();
    }
    return ConstantCondition.of(
        table.snapshot(), table.options(), tested, RowCondition.of(part, tested));
  }
}
