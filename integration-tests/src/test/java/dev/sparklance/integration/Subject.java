package dev.sparklance.integration;

import dev.sparklance.integration.harness.SparkDriver;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** A small table of two fragments in the catalog {@code cat}, for one {@link Edit}. */
record Subject(SparkDriver spark, String name) {
  static final String FIRST_ROWS = "0|old 1|old 2|old 3|old";
  static final String UNCHANGED = "version 1: " + FIRST_ROWS;

  private static final AtomicInteger COUNT = new AtomicInteger();

  static Subject create(SparkDriver spark) {
    String name = "subject" + COUNT.incrementAndGet();
    spark.sql("CREATE TABLE cat.%s USING lance AS SELECT id, 'old' s FROM range(0, 4, 1, 2)", name);
    return new Subject(spark, name);
  }

  /** Its version and all its rows, which are found through an index if it has one. */
  String state() {
    return "version %s: %s"
        .formatted(
            Collections.max(spark.sql("SELECT version FROM cat.%s.history", name)),
            spark.sql("SELECT * FROM cat.%s WHERE id >= 0", name).stream()
                .sorted()
                .collect(Collectors.joining(" ")));
  }
}
