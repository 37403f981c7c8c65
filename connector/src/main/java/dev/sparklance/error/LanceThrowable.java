package dev.sparklance.error;

import java.util.Map;
import org.apache.spark.SparkThrowable;

/**
 * An error of the connector. Spark's own list of conditions does not have ours, so it is not asked.
 */
public interface LanceThrowable extends SparkThrowable {
  ErrorCondition condition();

  String getMessage();

  @Override
  default String getCondition() {
    return condition().id();
  }

  @Override
  default String getSqlState() {
    return condition().sqlState();
  }

  @Override
  default Map<String, String> getMessageParameters() {
    return Map.of("message", getMessage());
  }

  /** Spark 4.1 and later ask for this when they print an error as JSON. */
  @Override
  default String getDefaultMessageTemplate() {
    return "<message>";
  }
}
