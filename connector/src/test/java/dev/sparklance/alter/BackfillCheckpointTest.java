package dev.sparklance.alter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import java.nio.file.Files;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A backfill with a checkpoint computes each row once, however often it is called. */
class BackfillCheckpointTest extends LanceTest {
  private static final Queue<Long> COMPUTED = new ConcurrentLinkedQueue<>();
  private static final Set<Integer> TASKS = ConcurrentHashMap.newKeySet();
  private static final Set<String> DESCRIPTIONS = ConcurrentHashMap.newKeySet();
  private static volatile long failsFrom;

  private static Long model(Long id) {
    if (id >= failsFrom) {
      throw new IllegalStateException("the model is down");
    }
    COMPUTED.add(id);
    TASKS.add(TaskContext.getPartitionId());
    DESCRIPTIONS.add(TaskContext.get().getLocalProperty("spark.job.description"));
    return id * 2;
  }

  @BeforeEach
  void createTable() {
    sql("CREATE TABLE cat.t AS SELECT id FROM range(0, 1000, 1, 1)");
    spark
        .udf()
        .register("model", (UDF1<Long, Long>) BackfillCheckpointTest::model, DataTypes.LongType);
    failsFrom = Long.MAX_VALUE;
    List.of(COMPUTED, TASKS, DESCRIPTIONS).forEach(Collection::clear);
  }

  private String backfill(String expression) {
    return "CALL cat.system.add_columns('t', map('twice', '%s'), checkpoint => '%s')"
        .formatted(expression, path("my checkpoint"));
  }

  private void failAtNinetyPercent() {
    failsFrom = 900;
    assertFails(backfill("model(id)")).contains("the model is down");
    // The failed job's other tasks may still be running.
    while (spark.sparkContext().statusTracker().getExecutorInfos()[0].numRunningTasks() > 0) {
      Thread.onSpinWait();
    }
    failsFrom = Long.MAX_VALUE;
    COMPUTED.clear();
  }

  @Test
  void aSecondCallComputesOnlyWhatIsMissingAndCommitsOnce() throws Exception {
    failAtNinetyPercent();
    assertThat(version("t")).isEqualTo(1);
    assertFails(backfill("model(id) + 1")).contains("is of another call", "twice=model(id)");
    sql(
        "DELETE FROM cat.t WHERE id = 3",
        "UPDATE cat.t SET id = -5 WHERE id = 5",
        "INSERT INTO cat.t VALUES (-1)");

    sql(backfill("model(id)"));

    assertThat(COMPUTED).doesNotHaveDuplicates().contains(-5L, -1L, 999L).hasSizeBetween(102, 250);
    assertThat(rows("SELECT count(*), count_if(twice = id * 2) FROM cat.t"))
        .containsExactly("1000|1000");
    assertThat(version("t")).isEqualTo(5);
    assertThat(files(path("my checkpoint"))).isEmpty();
  }

  @Test
  void aValueWhoseInputWasRewrittenInPlaceIsComputedAgain() {
    failAtNinetyPercent();
    sql(
        "SET spark.lance.update_mode = columns",
        "UPDATE cat.t SET id = -id",
        backfill("model(id)"));

    assertThat(rows("SELECT count_if(twice = id * 2), min(twice) FROM cat.t"))
        .containsExactly("1000|-1998");
  }

  @Test
  void aDirectoryWithOtherFilesIsRefused() throws Exception {
    Files.writeString(
        Files.createDirectory(dir.resolve("my checkpoint")).resolve("notes.txt"), "mine");

    assertFails(backfill("model(id)")).contains("is no checkpoint of a backfill", "notes.txt");
    assertThat(COMPUTED).isEmpty();
  }

  @Test
  void oneSmallFileIsSpreadOverAllCoresUnderAJobThatSaysWhatItDoes() {
    sql("CALL cat.system.add_columns('t', map('twice', 'model(id)'))");

    assertThat(TASKS).hasSize(spark.sparkContext().defaultParallelism());
    assertThat(COMPUTED).hasSize(1000);
    assertThat(DESCRIPTIONS).singleElement().asString().contains("Computing [twice]", "1,000 rows");
  }
}
