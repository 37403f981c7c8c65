package dev.sparklance.rowlevel.rule;

import dev.sparklance.filter.FilterColumn;
import dev.sparklance.filter.FilterTranslator;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.ScanHints;
import dev.sparklance.scan.TableState;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import dev.sparklance.statistics.TableStatistics;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningSubquery;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.BROADCAST$;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Lets a MERGE's source prune its target. Spark cannot broadcast the source into an outer join, so
 * it would shuffle the whole target. This filters the target by a small source's keys. Where an
 * index or statistics can use them, the scan gets those keys, or a large source's least and
 * greatest.
 */
public final class PruneMergeTarget extends Rule<LogicalPlan> {

  private static final JoinHint BROADCAST_KEYS =
      new JoinHint(Option.empty(), Option.apply(new HintInfo(Option.apply(BROADCAST$.MODULE$))));

  /** Each key that the scan gets can cost a pass over the source. */
  private static final int MOST_SCAN_KEYS = 2;

  private final SparkSession session;

  public PruneMergeTarget(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return MergeJoin.change(plan, merge -> merge.with(prune(merge), merge.source()));
  }

  private LogicalPlan prune(MergeJoin merge) {
    List<MergeJoin.Key> keys = merge.keys();
    LogicalPlan sourceKeys =
        SourceKeys.of(
                NoteMergeKeys.undo(merge.source()),
                keys.stream().map(MergeJoin.Key::source).toList())
            .orElse(null);
    TableState table = ScanHints.stateOf(merge.relation()).orElse(null);
    if (sourceKeys == null || table == null) {
      return merge.target();
    }
    // Only an optimized plan has statistics, and a subquery made now is not optimized later.
    LogicalPlan optimized = session.sessionState().optimizer().execute(sourceKeys);
    List<Attribute> columns = Scala.list(sourceKeys.output());
    if (optimized.stats().sizeInBytes().doubleValue()
        > SQLConf.get().autoBroadcastJoinThreshold()) {
      LogicalPlan target = merge.hintedTarget(ScanHints::withJoinKeysAsBounds);
      for (int i : scanKeys(merge, column -> liesInRanges(table, column))) {
        target =
            filterScan(target, lookup(keys.get(i).target(), ends(sourceKeys, columns.get(i)), 0));
      }
      return target;
    }
    // The scan's filters reuse the join's broadcast, except of a cache. One task then spares each
    // of them a shuffle.
    LogicalPlan forScan =
        optimized.exists(InMemoryRelation.class::isInstance)
            ? new Repartition(1, false, optimized)
            : optimized;
    LogicalPlan target = merge.target();
    for (int i :
        scanKeys(
            merge,
            column ->
                isIndexed(table, column)
                    || table.snapshot().layout().partitionsBy(column)
                    || liesInRanges(table, column))) {
      target = filterScan(target, lookup(keys.get(i).target(), forScan, i));
    }
    Expression matches =
        IntStream.range(0, keys.size())
            .mapToObj(i -> keys.get(i).against(columns.get(i)))
            .reduce(And::new)
            .orElseThrow();
    return new Join(target, optimized, LeftSemi$.MODULE$, Option.apply(matches), BROADCAST_KEYS);
  }

  /** The positions of the keys that are plain columns, and useful ones. */
  private static int[] scanKeys(MergeJoin merge, Predicate<String> useful) {
    return IntStream.range(0, merge.keys().size())
        .filter(
            i -> {
              MergeJoin.Key key = merge.keys().get(i);
              return key.equality() instanceof EqualTo
                  && key.target() instanceof Attribute
                  && Trees.isFrom(key.target(), merge.relation())
                  && useful.test(((Attribute) merge.ofRelation(key)).name());
            })
        .limit(MOST_SCAN_KEYS)
        .toArray();
  }

  private static boolean isIndexed(TableState table, String column) {
    return table.options().get(Settings.USE_INDEX) && table.snapshot().hasLookupIndex(column);
  }

  private static boolean liesInRanges(TableState table, String column) {
    return new FilterTranslator(table.snapshot().metadata(), table.options())
            .isOrdered(List.of(column))
        && FilterColumn.bounded(table.snapshot().schema(), List.of(column), table.options())
            .filter(TableStatistics.of(table.snapshot(), table.options())::separates)
            .isPresent();
  }

  /** Two rows: a column's least value, and its greatest. */
  private LogicalPlan ends(LogicalPlan rows, Attribute column) {
    LogicalPlan both =
        Trees.construct(
            Aggregate.class,
            Scala.seq(List.of()),
            Scala.seq(
                List.of(
                    Trees.alias(new Min(column).toAggregateExpression(), "least"),
                    Trees.alias(new Max(column).toAggregateExpression(), "greatest"))),
            rows);
    List<Seq<Expression>> each =
        Scala.list(both.output()).stream().map(end -> Scala.<Expression>seq(List.of(end))).toList();
    return session
        .sessionState()
        .optimizer()
        .execute(
            new Expand(
                Scala.seq(each), Scala.seq(List.of(both.output().head().newInstance())), both));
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
