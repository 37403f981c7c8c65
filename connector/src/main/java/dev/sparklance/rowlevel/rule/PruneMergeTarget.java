package dev.sparklance.rowlevel.rule;

import dev.sparklance.rowlevel.LanceRowLevelOperation;
import dev.sparklance.scan.LoadedTable;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningSubquery;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.BROADCAST$;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RowLevelWrite;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.write.RowLevelOperation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/**
 * Lets a small source prune a MERGE's target. Spark cannot broadcast the source into an outer join,
 * so it would shuffle the whole target. This first filters the target by the source's keys, and
 * where a key has an index, passes them on to the scan.
 */
public final class PruneMergeTarget extends Rule<LogicalPlan> {
  private static final JoinHint BROADCAST_KEYS =
      new JoinHint(Option.empty(), Option.apply(new HintInfo(Option.apply(BROADCAST$.MODULE$))));

  /** An equality in the join's condition. */
  private record Key(Expression target, Expression source, BinaryComparison equality) {
    Expression against(Attribute column) {
      return equality.withNewChildren(Scala.seq(List.of(target, column)));
    }
  }

  private final SparkSession session;

  public PruneMergeTarget(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    boolean merge =
        plan instanceof RowLevelWrite write
            && write.operation() instanceof LanceRowLevelOperation change
            && change.command() == RowLevelOperation.Command.MERGE;
    boolean append =
        plan instanceof AppendData data
            && data.table() instanceof DataSourceV2Relation relation
            && relation.table() instanceof LoadedTable;
    return merge || append ? pruneFirstJoin(plan, merge) : plan;
  }

  private LogicalPlan pruneFirstJoin(LogicalPlan plan, boolean merge) {
    if (!(plan instanceof Join join)) {
      return plan.children().size() == 1
          ? Trees.withChildren(plan, pruneFirstJoin(plan.children().head(), merge))
          : plan;
    }
    if (merge && (join.joinType() == Inner$.MODULE$ || join.joinType() == RightOuter$.MODULE$)) {
      return Trees.withChildren(join, prune(join.left(), join.right(), join), join.right());
    }
    // A MERGE that only inserts is an append of the source rows that match nothing.
    if (!merge && join.joinType() == LeftAnti$.MODULE$) {
      return Trees.withChildren(join, join.left(), prune(join.right(), join.left(), join));
    }
    return plan;
  }

  private LogicalPlan prune(LogicalPlan target, LogicalPlan source, Join join) {
    List<Key> keys =
        join.condition().isEmpty()
            ? List.of()
            : keys(join.condition().get(), target, source).toList();
    Optional<DataSourceV2Relation> scanned = scanned(target);
    if (keys.isEmpty() || scanned.isEmpty()) {
      return target;
    }
    LogicalPlan sourceKeys =
        SourceKeys.of(source, keys.stream().map(Key::source).toList()).orElse(null);
    if (sourceKeys == null) {
      return target;
    }
    // Only an optimized plan has statistics, and a subquery made now is not optimized later.
    LogicalPlan optimized = session.sessionState().optimizer().execute(sourceKeys);
    if (optimized.stats().sizeInBytes().doubleValue()
        > SQLConf.get().autoBroadcastJoinThreshold()) {
      return target;
    }
    List<Attribute> columns = Scala.list(sourceKeys.output());
    Expression matches =
        IntStream.range(0, keys.size())
            .mapToObj(i -> keys.get(i).against(columns.get(i)))
            .reduce(And::new)
            .orElseThrow();
    LogicalPlan narrowed =
        indexedKey(keys, scanned.get())
            .map(i -> filterScan(target, lookup(keys.get(i).target(), optimized, i)))
            .orElse(target);
    return new Join(narrowed, sourceKeys, LeftSemi$.MODULE$, Option.apply(matches), BROADCAST_KEYS);
  }

  private static Stream<Key> keys(Expression condition, LogicalPlan target, LogicalPlan source) {
    if (condition instanceof And both) {
      return Stream.concat(keys(both.left(), target, source), keys(both.right(), target, source));
    }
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

  private static Optional<Integer> indexedKey(List<Key> keys, DataSourceV2Relation relation) {
    LoadedTable table = LoadedTable.of(relation).orElseThrow();
    return IntStream.range(0, keys.size())
        .boxed()
        .filter(
            i ->
                keys.get(i).equality() instanceof EqualTo
                    && keys.get(i).target() instanceof Attribute column
                    && Trees.isFrom(column, relation)
                    && table.usesIndexOn(column.name(), relation.options().asCaseSensitiveMap()))
        .findFirst();
  }

  private static Expression lookup(Expression column, LogicalPlan sourceKeys, int position) {
    return Trees.construct(
        DynamicPruningSubquery.class,
        column,
        sourceKeys,
        sourceKeys.output(),
        Scala.seq(List.of(position)),
        false,
        NamedExpression.newExprId());
  }

  /**
   * Spark pushes only the one filter that lies directly above a relation, so the two are joined.
   */
  private static LogicalPlan filterScan(LogicalPlan side, Expression condition) {
    if (side instanceof Filter filter && filter.child() instanceof DataSourceV2Relation) {
      return new Filter(new And(filter.condition(), condition), filter.child());
    }
    return side instanceof DataSourceV2Relation
        ? new Filter(condition, side)
        : Trees.withChildren(side, filterScan(side.children().head(), condition));
  }
}
