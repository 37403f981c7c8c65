package dev.sparklance.partition.rule;

import dev.sparklance.scan.ScanHints;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.spark.Conditions;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import java.util.OptionalLong;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_HASH$;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/**
 * Has a join of grouped scans hash one side's partition instead of sorting both, which takes most
 * of its time. A hash table cannot spill, so Spark would not dare. We know how many rows a
 * partition has.
 */
final class PartitionHashJoin {
  private static final Option<HintInfo> BUILD =
      Option.apply(new HintInfo(Option.apply(SHUFFLE_HASH$.MODULE$)));

  private PartitionHashJoin() {}

  static Join ifItFits(Join join) {
    OptionalLong left = tableBytes(join.left());
    OptionalLong right = tableBytes(join.right());
    // Without the setting, Spark shuffles tables whose partitions differ, into parts of any size.
    if (!join.hint().equals(JoinHint.NONE())
        || !SQLConf.get().v2BucketingPushPartValuesEnabled()
        || left.isEmpty()
        || right.isEmpty()) {
      return join;
    }
    boolean buildsLeft =
        left.getAsLong() < right.getAsLong()
            && !(join.joinType() instanceof ExistenceJoin)
            && join.right().outputSet().subsetOf(join.outputSet());
    return (buildsLeft ? left : right).getAsLong()
            > (Long) SQLConf.get().getConf(SQLConf.ADVISORY_PARTITION_SIZE_IN_BYTES())
        ? join
        : Trees.replacing(
            join,
            join.hint(),
            buildsLeft ? new JoinHint(BUILD, Option.empty()) : new JoinHint(Option.empty(), BUILD));
  }

  /**
   * The most bytes of a hash table for one of a side's partitions. Nothing if a filter may make the
   * side small enough to broadcast.
   */
  private static OptionalLong tableBytes(LogicalPlan side) {
    LogicalPlan step = side;
    while (step instanceof Project
        || (step instanceof Filter filter
            && Conditions.conjuncts(filter.condition()).allMatch(IsNotNull.class::isInstance))) {
      step = step.children().head();
    }
    ScanHints hints =
        step instanceof DataSourceV2Relation relation ? ScanHints.of(relation.options()) : null;
    if (hints == null || hints.groups() == null || hints.snapshot() == null) {
      return OptionalLong.empty();
    }
    return OptionalLong.of(
        Scala.list(side.output()).stream()
                .map(Attribute::dataType)
                .allMatch(UnsafeRow::isFixedLength)
            ? hints.groups().mostRows(hints.snapshot())
                * (CostModel.HASH_ENTRY_BYTES + (long) Long.BYTES * side.output().size())
            : Long.MAX_VALUE);
  }
}
