package dev.sparklance.write.rule;

import dev.sparklance.error.Refusal;
import dev.sparklance.layout.Layout;
import dev.sparklance.layout.PartitionFunction;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.SparkRelease;
import dev.sparklance.spark.Trees;
import dev.sparklance.write.LaidOutTable;
import dev.sparklance.write.LanceWrite;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.streaming.sources.WriteToMicroBatchDataSource;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.AtomicType;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Brings each partition's rows together before they are written, or else each task would write a
 * small file for each. Spark's own way to ask for that cannot call a transform for a stream, nor
 * for a table in its own catalog.
 */
public final class ShuffleByLayout extends Rule<LogicalPlan> {

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof V2WriteCommand write
        && write.table() instanceof DataSourceV2Relation relation
        && relation.table() instanceof LaidOutTable table) {
      return plan.mapChildren(query -> shuffle(query, table, Trees.writeOptions(write)));
    }
    if (plan instanceof WriteToMicroBatchDataSource stream
        && SparkRelease.sinkOf(stream).orElse(plan) instanceof LaidOutTable table) {
      return plan.mapChildren(
          query -> shuffle(query, table, CollectionConverters.asJava(stream.writeOptions())));
    }
    return plan;
  }

  /** The parts of each row's partition, as far as the rows have them yet. */
  public static List<Expression> partitionOf(LogicalPlan rows, Layout layout) {
    return layout.partitioning().stream()
        .flatMap(
            field ->
                column(rows, field.column())
                    .filter(value -> field.accepts(value.dataType()))
                    .map(value -> PartitionFunction.call(field, value))
                    .stream())
        .toList();
  }

  /**
   * Adaptive execution then joins small partitions into one task, and shares a large one among
   * several.
   */
  public static LogicalPlan rebalance(LogicalPlan rows, List<Expression> keys, Options options) {
    return keys.isEmpty() || options.get(Settings.WRITE_DISTRIBUTION).equals("none")
        ? rows
        : Trees.construct(RebalancePartitions.class, Scala.seq(keys), rows);
  }

  private static LogicalPlan shuffle(
      LogicalPlan rows, LaidOutTable table, Map<String, String> given) {
    Layout layout = table.layoutToWrite();
    if (layout.isEmpty()) {
      return rows;
    }
    Options options;
    try {
      options = Options.of(given).withTable(table.properties());
    } catch (Refusal e) {
      throw e.of(table::name);
    }
    List<Expression> keys =
        layout.isPartitioned()
            ? partitionOf(rows, layout)
            : layout.clustering().stream()
                .flatMap(path -> column(rows, path).stream())
                .<Expression>map(Trees::ascending)
                .toList();
    Optional<Integer> tasks = options.find(Settings.WRITE_PARALLELISM);
    if (keys.isEmpty() || (tasks.isEmpty() && !rows.isStreaming())) {
      boolean mayBeGrouped =
          layout.isPartitioned()
              && !keys.isEmpty()
              && options.get(Settings.WRITE_DISTRIBUTION).equals("auto");
      return (mayBeGrouped
              ? GroupedInput.withoutShuffle(rows, keys)
              : Optional.<LogicalPlan>empty())
          .orElseGet(() -> rebalance(rows, keys, options));
    }
    // A stream mostly writes one partition at a time, and ranges would take a second run of its
    // state changes.
    if (rows.isStreaming()
        && (!layout.isPartitioned()
            || (tasks.isEmpty()
                && (!hasShuffle(rows)
                    || options.get(Settings.WRITE_DISTRIBUTION).equals("none"))))) {
      return tasks.<LogicalPlan>map(count -> new Repartition(count, true, rows)).orElse(rows);
    }
    return Trees.construct(
        RepartitionByExpression.class,
        Scala.seq(keys),
        rows,
        Option.apply(tasks.orElseGet(SparkSession.active().sparkContext()::defaultParallelism)));
  }

  private static boolean hasShuffle(LogicalPlan rows) {
    return rows.exists(
        node ->
            node instanceof Aggregate
                || node instanceof Join
                || node instanceof RepartitionOperation
                || node.nodeName().matches("Deduplicate.*|.*WithState.*"));
  }

  private static Optional<Expression> column(LogicalPlan rows, List<String> path) {
    return Scala.list(rows.resolve(Scala.seq(path), SQLConf.get().resolver()).toList()).stream()
        .map(found -> found instanceof Alias nested ? nested.child() : (Expression) found)
        .filter(
            value ->
                value.dataType() instanceof AtomicType && LanceWrite.isHashable(value.dataType()))
        .findFirst();
  }
}
