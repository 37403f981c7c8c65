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
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A stream whose JVM is killed again and again delivers every row once, on every Spark. */
class KilledStreamIT {
  @RegisterExtension static final SparkDriver spark = SparkDriver.local(2);

  private static final int BATCHES = 12;
  private static final int ROWS_PER_BATCH = 50;
  private static final int KILLS = 2;

  @TempDir Path directory;

  @ParameterizedTest
  @MethodSource("dev.sparklance.integration.harness.SparkHome#all")
  void deliversEveryRowOnce(SparkHome home) throws Exception {
    for (long batch = 0; batch < BATCHES; batch++) {
      spark
          .session()
          .range(batch * ROWS_PER_BATCH, (batch + 1) * ROWS_PER_BATCH)
          .write()
          .format("lance")
          .mode("append")
          .save(path("source"));
    }
    Random random = new Random(home.version().hashCode());
    for (int kill = 0; kill < KILLS; kill++) {
      long awaited = versions() + 2 + random.nextInt(2);
      try (ChildProcess stream = start(home)) {
        while (stream.isAlive() && versions() < awaited) {
          Thread.sleep(1);
        }
        if (!stream.isAlive()) {
          stream.awaitSuccess();
        }
        // With no pause, the kill falls between the sink's commit and Spark's record of it.
        Thread.sleep(kill % 2 == 0 ? 0 : random.nextInt(400));
      }
    }
    start(home).awaitSuccess();

    int rows = BATCHES * ROWS_PER_BATCH;
    assertThat(
            spark.sql(
                "SELECT count(*), count(DISTINCT id), max(id) + 1 FROM lance.`%s`", path("sink")))
        .containsExactly(rows + "|" + rows + "|" + rows);
    assertThat(versions()).as("the creation, and a version for each batch").isEqualTo(1 + BATCHES);
    assertThat(spark.sql("SELECT count(*) FROM lance_changes('%s', 1)", path("sink")))
        .containsExactly("" + rows);
  }

  private ChildProcess start(SparkHome home) throws IOException {
    return home.submit(
        Project.file("integration-tests/target/test-classes"),
        CopyStream.class.getName(),
        List.of(path("source"), path("sink"), path("checkpoint")));
  }

  private long versions() {
    return Stream.ofNullable(directory.resolve("sink/_versions").toFile().list())
        .flatMap(Arrays::stream)
        .filter(name -> name.endsWith(".manifest"))
        .count();
  }

  private String path(String name) {
    return directory.resolve(name).toString();
  }
}
