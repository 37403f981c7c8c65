package dev.sparklance;

import dev.sparklance.spark.Trees;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.streaming.WriteToStreamStatement;

/** Replaces an {@link UnstartedSink} with its table. */
final class OpenStreamSink extends Rule<LogicalPlan> {
  private static final String OLDER_SINKS = "spark.sql.streaming.disabledV2Writers";

  /** Has Spark ask us for an {@link UnstartedSink}. */
  static void enable() {
    SparkConf conf = SparkEnv.get().conf();
    String sources = conf.get(OLDER_SINKS, "");
    String ours = LanceDataSource.class.getName();
    if (!sources.contains(ours)) {
      conf.set(OLDER_SINKS, sources.isEmpty() ? ours : sources + "," + ours);
    }
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan instanceof WriteToStreamStatement write
            && write.sink() instanceof UnstartedSink sink
        ? Trees.replacing(plan, sink, sink.open(write.inputQuery().schema()))
        : plan;
  }
}
