package dev.sparklance.rowlevel.rule;

import dev.sparklance.rowlevel.LanceRowLevelOperation;
import dev.sparklance.scan.LoadedTable;
import dev.sparklance.scan.ScanHints;
import dev.sparklance.spark.Conditions;
import dev.sparklance.spark.RowExpressions;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RowLevelWrite;
import org.apache.spark.sql.connector.write.RowLevelOperation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** The join of a MERGE, if a row of the target matters to it only when the source has its key. */
record MergeJoin(Join join, DataSourceV2Relation relation, List<Key> keys) {

  /** An equality in the join's condition. */
  record Key(Expression target, Expression source, BinaryComparison equality) {

    Expression against(Attribute column) {
      return equality.withNewChildren(Scala.seq(List.of(target, column)));
    }
  }

  /** A statement with its join changed, if it has such a one. */
  static LogicalPlan change(LogicalPlan statement, Function<MergeJoin, LogicalPlan> change) {
    boolean merge =
        statement instanceof RowLevelWrite write
            && write.operation() instanceof LanceRowLevelOperation operation
            && operation.command() == RowLevelOperation.Command.MERGE;
    boolean append =
        statement instanceof AppendData data
            && data.table() instanceof DataSourceV2Relation relation
            && relation.table() instanceof LoadedTable;
    return merge || append ? changeFirstJoin(statement, merge, change) : statement;
  }

  LogicalPlan target() {
    return onlyInserts(join) ? join.right() : join.left();
  }

  LogicalPlan source() {
    return onlyInserts(join) ? join.left() : join.right();
  }

  LogicalPlan with(LogicalPlan target, LogicalPlan source) {
    return onlyInserts(join)
        ? Trees.withChildren(join, source, target)
        : Trees.withChildren(join, target, source);
  }

  /** The target's side, with other hints for its scan. */
  LogicalPlan hintedTarget(UnaryOperator<ScanHints> change) {
    return hinted(target(), change);
  }

  /** The target's half of a key, in terms of the table's own columns. */
  Expression ofRelation(Key key) {
    Expression value = key.target();
    for (LogicalPlan step = target(); !step.children().isEmpty(); step = step.children().head()) {
      value =
          step instanceof Project project
              ? RowExpressions.inline(value, project.projectList())
              : value;
    }
    return Conditions.withNamesOf(Scala.list(relation.output()), value);
  }

  private static LogicalPlan hinted(LogicalPlan side, UnaryOperator<ScanHints> change) {
    return side instanceof DataSourceV2Relation scanned
        ? ScanHints.change(scanned, change)
        : side.mapChildren(child -> hinted(child, change));
  }

  /** A MERGE that only inserts is an append of the source rows that match nothing. */
  private static boolean onlyInserts(Join join) {
    return join.joinType() == LeftAnti$.MODULE$;
  }

  private static LogicalPlan changeFirstJoin(
      LogicalPlan plan, boolean merge, Function<MergeJoin, LogicalPlan> change) {
    if (!(plan instanceof Join join)) {
      return plan.children().size() == 1
          ? Trees.withChildren(plan, changeFirstJoin(plan.children().head(), merge, change))
          : plan;
    }
    boolean byKey =
        merge
            ? join.joinType() == Inner$.MODULE$ || join.joinType() == RightOuter$.MODULE$
            : onlyInserts(join);
    if (!byKey || join.condition().isEmpty()) {
      return plan;
    }
    LogicalPlan target = merge ? join.left() : join.right();
    List<Key> keys =
        Conditions.conjuncts(join.condition().get())
            .flatMap(part -> keys(part, target, merge ? join.right() : join.left()))
            .toList();
    return scanned(target)
        .filter(unused -> !keys.isEmpty())
        .map(relation -> change.apply(new MergeJoin(join, relation, keys)))
        .orElse(plan);
  }

  private static Stream<Key> keys(Expression condition, LogicalPlan target, LogicalPlan source) {
    if (!(condition instanceof EqualTo || condition instanceof EqualNullSafe)
        || !condition.deterministic()) {
      return Stream.empty();
    }
    BinaryComparison equality = (BinaryComparison) condition;
    return Stream.of(
            new Key(equality.left(), equality.right(), equality),
            new Key(equality.right(), equality.left(), equality))
        .filter(key -> Trees.isFrom(key.target(), target) && Trees.isFrom(key.source(), source))
        .limit(1);
  }

  private static Optional<DataSourceV2Relation> scanned(LogicalPlan side) {
    if (side instanceof Project || side instanceof Filter) {
      return scanned(side.children().head());
    }
    return side instanceof DataSourceV2Relation relation && LoadedTable.of(relation).isPresent()
        ? Optional.of(relation)
        : Optional.empty();
  }
}
