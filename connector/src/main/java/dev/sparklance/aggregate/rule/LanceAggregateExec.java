package dev.sparklance.aggregate.rule;

import dev.sparklance.aggregate.GroupReader;
import dev.sparklance.aggregate.PartialAggregation;
import dev.sparklance.scan.AggregateSource;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Shipped;
import java.util.List;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** Scans a table and does the first stage of an aggregation, in Lance. */
public final class LanceAggregateExec extends SparkPlan {
  private static final long serialVersionUID = 1;

  /** The part of the plan that this stands for. */
  private final HashAggregateExec stage;

  private final transient AggregateSource source;
  private final PartialAggregation aggregation;
  private final GroupReader.Metrics counts;
  private final SQLMetric skipped;

  private LanceAggregateExec(
      HashAggregateExec stage,
      AggregateSource source,
      PartialAggregation aggregation,
      GroupReader.Metrics counts,
      SQLMetric skipped) {
    this.skipped = skipped;
    this.stage = stage;
    this.source = source;
    this.aggregation = aggregation;
    this.counts = counts;
  }

  static SparkPlan of(
      HashAggregateExec stage, AggregateSource source, PartialAggregation aggregation) {
    SparkContext context = SparkSession.active().sparkContext();
    return new LanceAggregateExec(
        stage,
        source,
        aggregation,
        new GroupReader.Metrics(
            SQLMetrics.createMetric(context, "number of output rows"),
            SQLMetrics.createMetric(context, "fragments aggregated by Lance"),
            SQLMetrics.createMetric(context, "fragments aggregated by Spark")),
        SQLMetrics.createMetric(context, "fragments skipped"));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    List<Split> splits = aggregation.splits();
    skipped.set(
        aggregation.spec().snapshot().fragments().size()
            - splits.stream().mapToLong(split -> split.slices().size()).sum());
    SQLMetrics.postDriverMetricUpdates(
        sparkContext(),
        sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY()),
        Scala.seq(List.of(skipped)));
    return groups(sparkContext(), splits, aggregation, counts);
  }

  /** Static, so that tasks are not sent the plan. */
  private static RDD<InternalRow> groups(
      SparkContext context,
      List<Split> splits,
      PartialAggregation aggregation,
      GroupReader.Metrics counts) {
    return JavaSparkContext.fromSparkContext(context)
        .parallelize(splits.stream().map(Shipped::new).toList(), Math.max(1, splits.size()))
        .flatMap(
            split -> {
              GroupReader reader = new GroupReader(aggregation, (Split) split.open(), counts);
              TaskContext.get()
                  .addTaskCompletionListener((TaskCompletionListener) task -> reader.close());
              return reader;
            })
        .rdd();
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return new scala.collection.immutable.Map.Map4<>(
        "numOutputRows",
        counts.groups(),
        "fragmentsByLance",
        counts.fragmentsByLance(),
        "fragmentsBySpark",
        counts.fragmentsBySpark(),
        "fragmentsSkipped",
        skipped);
  }

  @Override
  public Seq<Attribute> output() {
    return stage.output();
  }

  @Override
  public Seq<SparkPlan> children() {
    return Scala.seq(List.of());
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return this;
  }

  @Override
  public SparkPlan doCanonicalize() {
    return new LanceAggregateExec(
        (HashAggregateExec) stage.canonicalized(), source, aggregation, counts, skipped);
  }

  @Override
  public int productArity() {
    return 1;
  }

  /** What EXPLAIN shows. */
  @Override
  public Object productElement(int index) {
    return "%s keys=%s, functions=%s, %s"
        .formatted(
            aggregation.spec().snapshot().table().name(),
            Scala.list(stage.groupingExpressions()),
            Scala.list(stage.aggregateExpressions()),
            source.description());
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof LanceAggregateExec;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LanceAggregateExec exec && stage.equals(exec.stage);
  }

  @Override
  public int hashCode() {
    return stage.hashCode();
  }
}
