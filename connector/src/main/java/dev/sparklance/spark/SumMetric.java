package dev.sparklance.spark;

import org.apache.spark.sql.connector.metric.CustomSumMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** A metric in Spark's UI that adds up the values of all tasks. */
public final class SumMetric extends CustomSumMetric {
  /** What one task, or the driver, reports. */
  public record Value(String name, long value) implements CustomTaskMetric {}

  private final String name;
  private final String description;

  /** The UI makes one by reflection, only to add up values. */
  public SumMetric() {
    this("", "");
  }

  public SumMetric(String name, String description) {
    this.name = name;
    this.description = description;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String description() {
    return description;
  }
}
