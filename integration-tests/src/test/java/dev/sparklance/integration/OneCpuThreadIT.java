package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.integration.harness.SparkDriver;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Four tasks in an executor where lance-core's CPU pool has a single thread. */
class OneCpuThreadIT {
  @RegisterExtension
  static final SparkDriver spark =
      new SparkDriver(
          "local-cluster[1,4,1024]",
          Map.of("spark.executorEnv.LANCE_CPU_THREADS", "1", "spark.default.parallelism", 4));

  @TempDir Path directory;

  @Test
  @Timeout(300)
  void textIsSearchedAndIndexedAndWritesGoOn() {
    String table = "lance.`" + directory.resolve("texts") + "`";
    spark.sql(
        "CREATE TABLE %s USING lance AS SELECT id, concat_ws(' ', transform(sequence(0, 39), i ->"
            + " concat('w', pmod(id * 40 + i, 100000)))) AS text FROM range(0, 64000, 1, 4)",
        table);
    String search =
        "SELECT count(*), sum(_score) FROM text_search('%s', 'w41 w42', 100, phrase => true)"
            .formatted(directory.resolve("texts"));

    List<String> unindexed = spark.sql(search);
    spark.sql("CREATE INDEX words ON %s USING fts (text)", table);

    assertThat(unindexed.get(0)).startsWith("26|");
    assertThat(spark.sql(search)).isEqualTo(unindexed);
    spark.sql("INSERT INTO %s SELECT id, 'w41 w42' FROM range(4)", table);
    assertThat(spark.sql(search).get(0)).startsWith("30|");
  }
}
