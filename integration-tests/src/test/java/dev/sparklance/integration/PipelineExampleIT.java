package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.integration.harness.ChildProcess;
import dev.sparklance.integration.harness.Project;
import dev.sparklance.integration.harness.SparkDriver;
import dev.sparklance.integration.harness.SparkHome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class PipelineExampleIT {
  @RegisterExtension static final SparkDriver spark = SparkDriver.local(2);

  @TempDir Path directory;

  @Test
  void killedAndStartedAgainItEndsWithTheSameTables() throws Exception {
    // Just after a MERGE of the stream, and in the middle of the backfill.
    killOnce("silver.lance/_versions", ".manifest", 3);
    killOnce("checkpoints/score", ".done", 10);
    assertThat(count("checkpoints/score", ".done"))
        .as("what the killed backfill saved")
        .isGreaterThanOrEqualTo(10);
    assertThat(spark.session().read().format("lance").load(table("silver")).columns())
        .doesNotContain("score");

    submit().awaitSuccess();

    String orders =
        "SELECT id, concat('customer-', id % 50, '@example.com') customer, id % 90 + least(3, id"
            + " div 500) amount FROM range(500, 2500) WHERE id % 50 != 13";
    assertThat(
            spark.sql(
                "SELECT day, count(*), max(coupon), max(device.os) FROM lance.`%s` GROUP BY day"
                    + " ORDER BY day",
                table("bronze")))
        .containsExactly("1|980|null|null", "2|980|SPRING|null", "3|980|null|ios");
    assertThat(spark.sql("SELECT * FROM lance.`%s` ORDER BY id", table("silver")))
        .isEqualTo(spark.sql("SELECT *, pmod(hash(id), 100) FROM (%s) ORDER BY id", orders));
    assertThat(spark.sql("SELECT * FROM lance.`%s` ORDER BY customer", table("gold")))
        .isEqualTo(
            spark.sql(
                "SELECT customer, sum(amount) FROM (%s) GROUP BY customer ORDER BY customer",
                orders));
  }

  private void killOnce(String folder, String suffix, int files) throws Exception {
    try (ChildProcess pipeline = submit()) {
      while (pipeline.isAlive() && count(folder, suffix) < files) {
        Thread.sleep(1);
      }
      if (!pipeline.isAlive()) {
        pipeline.awaitSuccess();
      }
    }
  }

  private long count(String folder, String suffix) {
    return Stream.ofNullable(directory.resolve("my lake").resolve(folder).toFile().list())
        .flatMap(Arrays::stream)
        .filter(name -> name.endsWith(suffix))
        .count();
  }

  private String table(String name) {
    return directory.resolve("my lake/" + name + ".lance").toString();
  }

  private ChildProcess submit() throws IOException {
    return SparkHome.DEFAULT.submit(
        Project.examples(),
        "dev.sparklance.examples.Pipeline",
        List.of(directory.resolve("my lake").toString()));
  }
}
