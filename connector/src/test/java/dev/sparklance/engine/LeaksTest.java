package dev.sparklance.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** What many queries leave behind, as the operating system sees it. */
@EnabledOnOs(OS.LINUX)
@Tag("slow")
class LeaksTest extends LanceTest {
  private static final int QUERIES = 500;
  private static final String GROUP = "to be cancelled";

  /** With compressed pointers the Java heap lies below this address, and Lance's memory above. */
  private static final long END_OF_HEAP = 32L << 30;

  private static final Pattern MAPPING =
      Pattern.compile("(?ms)^(\\p{XDigit}{1,15})-.*?^Anonymous: *(\\d+) kB");

  private record Usage(long arrowBytes, long nativeBytes, int threads, int files) {}

  @Test
  void queriesLimitsFailuresAndCancellationsLeaveNothing() throws Exception {
    // Each scan or write that stayed open would hold over a megabyte.
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT id, sha2(string(id), 512) s FROM range(0, 20000,"
            + " 1, 1)",
        "SET spark.sql.adaptive.enabled=false");
    spark
        .udf()
        .register("cancel", (UDF1<String, String>) LeaksTest::cancelOwnJob, DataTypes.StringType);
    List<Runnable> queries =
        List.of(
            () -> assertThat(rows("SELECT count(*) FROM cat.t WHERE id < 7")).containsExactly("7"),
            () ->
                assertThat(rows("SELECT s FROM cat.t WHERE reverse(s) <> 'x' LIMIT 1")).hasSize(1),
            () -> assertFails("SELECT raise_error(s) FROM cat.t").contains("USER_RAISED"),
            () -> assertFails(insertUntil("raise_error(s)")).contains("USER_RAISED"),
            () -> assertFails("SELECT cancel(s) FROM cat.t").contains("cancelled"),
            () -> assertFails(insertUntil("cancel(s)")).contains("cancelled"));

    run(queries, 60);
    Usage before = usage();
    run(queries, QUERIES);
    Usage after = usage();

    assertThat(after.arrowBytes()).isLessThanOrEqualTo(before.arrowBytes());
    // Pools and the JVM's own memory come and go a little. One kind of query that leaked would
    // leave over 80 of whatever it held.
    assertThat(after.nativeBytes()).isLessThan(before.nativeBytes() + (80 << 20));
    assertThat(after.threads()).isLessThan(before.threads() + 30);
    assertThat(after.files()).isLessThan(before.files() + 10);
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().startsWith("lance-writer"));
    assertThat(version("t")).isEqualTo(1);
    assertThat(files(pathOf("t") + "/data")).hasSize(1);
  }

  /** By that row, the write's one task has a file open. */
  private static String insertUntil(String stop) {
    return "INSERT INTO cat.t SELECT /*+ COALESCE(1) */ id, IF(id = 19000, %s, s) FROM cat.t"
        .formatted(stop);
  }

  private void run(List<Runnable> queries, int count) throws InterruptedException {
    for (int i = 0; i < count; i++) {
      boolean interrupting = i / queries.size() % 2 == 0;
      spark.sparkContext().setJobGroup(GROUP, GROUP, interrupting);
      queries.get(i % queries.size()).run();
    }
    spark.sparkContext().clearJobGroup();
    // A job that fails returns before its tasks have ended.
    do {
      Thread.sleep(200);
    } while (spark.sparkContext().statusTracker().getExecutorInfos()[0].numRunningTasks() > 0);
  }

  private static String cancelOwnJob(String value) throws InterruptedException {
    SparkContext.getOrCreate().cancelJobGroup(GROUP);
    while (!TaskContext.get().isInterrupted()) {
      Thread.sleep(1);
    }
    TaskContext.get().killTaskIfInterrupted();
    return value;
  }

  private static Usage usage() throws IOException, JMException {
    // The C library keeps freed memory until it is asked for it.
    ManagementFactory.getPlatformMBeanServer()
        .invoke(
            new ObjectName("com.sun.management:type=DiagnosticCommand"),
            "systemTrimNativeHeap",
            null,
            null);
    long nativeKilobytes =
        MAPPING
            .matcher(Files.readString(Path.of("/proc/self/smaps")))
            .results()
            .filter(mapping -> Long.parseLong(mapping.group(1), 16) >= END_OF_HEAP)
            .mapToLong(mapping -> Long.parseLong(mapping.group(2)))
            .sum();
    return new Usage(
        Native.allocator().getAllocatedMemory(),
        nativeKilobytes << 10,
        new File("/proc/self/task").list().length,
        new File("/proc/self/fd").list().length);
  }
}
