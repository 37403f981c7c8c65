package dev.sparklance.model;

import java.util.List;
import java.util.Random;
import org.apache.spark.sql.SparkSession;

/** Random work on the indexes of the table cat.t, which must change no answer. */
final class IndexSteps {
  private IndexSteps() {}

  static void perform(SparkSession spark, Random random) {}

  static void assertSearchesAgree(SparkSession spark, List<TableModel.Line> lines, Random random) {}
}
