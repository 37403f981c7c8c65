package dev.sparklance.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.StatisticsDamage;
import java.util.List;
import java.util.Random;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;

/**
 * Random changes of cat.t's layout and statistics, and of whole partitions, with the same done to
 * its model.
 */
final class LayoutSteps {

  private LayoutSteps() {}

  static void perform(SparkSession spark, String path, TableModel model, Random random)
      throws NoSuchTableException {
    switch (random.nextInt(9)) {
      case 0 ->
          partitionBy(
              spark,
              List.of("", "id", "bucket(3, id)", "tag, bucket(2, id)").get(random.nextInt(4)));
      case 1 ->
          spark.sql(
              "ALTER TABLE cat.t CLUSTER BY "
                  + List.of("NONE", "(id)", "(tag, id)").get(random.nextInt(3)));
      case 2 ->
          (random.nextBoolean() ? StatisticsDamage.LOST : StatisticsDamage.UNREADABLE).doTo(path);
      case 3 -> {
        StatisticsDamage.LOST.doTo(path);
        spark.sql("ANALYZE TABLE cat.t COMPUTE STATISTICS");
      }
      case 4 -> {
        List<TableModel.Line> source = model.source().subList(0, 2);
        partitionBy(spark, "tag");
        spark.sql(TableModel.select(source)).writeTo("cat.t").overwritePartitions();
        model.lines.removeIf(
            line -> source.stream().anyMatch(added -> added.tag().equals(line.tag())));
        model.lines.addAll(source);
      }
      case 5 -> {
        partitionBy(spark, "tag");
        spark.sql("ALTER TABLE cat.t DROP IF EXISTS PARTITION (tag = 'red')");
        model.lines.removeIf(line -> line.tag().equals("red"));
        assertThat(
                spark.sql("SHOW PARTITIONS cat.t").collectAsList().stream()
                    .map(row -> row.getString(0)))
            .containsExactlyInAnyOrderElementsOf(
                model.lines.stream().map(line -> "tag=" + line.tag()).distinct().toList());
      }
      default -> {}
    }
  }

  private static void partitionBy(SparkSession spark, String partitioning) {
    spark.sql("CALL cat.system.set_partitioning('t', '%s')".formatted(partitioning));
  }
}
