package dev.sparklance.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.LanceTable;
import dev.sparklance.commit.change.AppendRows;
import dev.sparklance.engine.ConflictException;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.index.IndexStatements;
import dev.sparklance.option.Options;
import dev.sparklance.scan.TableState;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.write.LayoutWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Long statements land beside ten appends a second. The system property {@code seconds} says how
 * long each one works.
 */
class SteadyAppendsTest extends LanceTest {
  private static final long WORK_MILLIS = 1000 * Long.getLong("seconds", 2);
  private static final long ROWS = 1000;

  private final ScheduledExecutorService appender = Executors.newSingleThreadScheduledExecutor();
  private final AtomicLong nextId = new AtomicLong(ROWS);
  private Future<?> appends;

  @BeforeEach
  void startAppending() {
    sql("CREATE TABLE cat.t USING lance AS SELECT id FROM range(0, %d, 1, 1)".formatted(ROWS));
    spark
        .udf()
        .register("slowly", (UDF1<Long, Long>) SteadyAppendsTest::slowly, DataTypes.LongType);
    appends = appender.scheduleAtFixedRate(this::appendRow, 0, 100, TimeUnit.MILLISECONDS);
  }

  @AfterEach
  void stopAppending() throws InterruptedException {
    appender.shutdown();
    assertThat(appender.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
  }

  @Test
  void aBackfillComputesEveryRowThatCameBeforeIt() throws InterruptedException {
    sql("CALL cat.system.add_columns('t', map('twice', '2 * slowly(id)'))");
    long landed = landed("add_columns");
    assertThat(
            rows(
                "SELECT count(*) > %d, count_if(twice <=> 2 * id) = count(*) FROM cat.t VERSION AS OF %d"
                    .formatted(ROWS, landed)))
        .containsExactly("true|true");
  }

  @Test
  void aBackfillThatNeedsAJobComesBeforeTheLastAppends() throws InterruptedException {
    sql(
        "CREATE TEMPORARY VIEW labels AS SELECT id, 2 * id twice FROM range(20000) ",
        "CALL cat.system.add_columns_from('t', 'labels', 'id')");
    landed("add_columns");
    assertThat(
            rows(
                "SELECT count_if(twice <> 2 * id), count(twice) > %d, max(IF(twice IS NULL, NULL, id)) + 1 = count(twice) FROM cat.t"
                    .formatted(ROWS)))
        .containsExactly("0|true|true");
  }

  @Test
  void anIndexBuildLandsAndFindsEveryRow() throws Exception {
    // The build reads the version that it was given, however long ago that was the latest.
    TableState start =
        LanceTable.of(snapshot(pathOf("t")), Map.of(), Map.of()).writableState(Map.of());
    slowly(0L);
    IndexStatements.create(start, "i", new NamedReference[] {Expressions.column("id")}, Map.of());
    landed("create_index");
    assertThat(rows("SELECT id FROM cat.t WHERE id IN (7, %d)".formatted(ROWS)))
        .containsExactly("1000", "7");
  }

  /** The one version of a statement, after checking that no append failed or was lost. */
  private long landed(String statement) throws InterruptedException {
    assertThat(appends).as("the appends").isNotDone();
    stopAppending();
    assertThat(rows("SELECT count(*), count(DISTINCT id) FROM cat.t"))
        .containsExactly(nextId + "|" + nextId);
    List<String> versions =
        rows("SELECT version FROM cat.t.history WHERE operation = '%s'".formatted(statement));
    assertThat(versions).hasSize(1);
    return Long.parseLong(versions.get(0));
  }

  /** Without Spark, whose jobs could not keep up this pace beside the statement's. */
  private void appendRow() {
    Snapshot base = snapshot(pathOf("t"));
    Options options = Options.of(Map.of());
    FileSpec files = FileSpec.matching(base, options);
    StructType columns = SparkTypes.PLAIN.schema(base.schema());
    try (LayoutWriter writer = new LayoutWriter(files, columns)) {
      writer.write(
          new GenericInternalRow(Arrays.copyOf(new Object[] {nextId.get()}, columns.size())));
      Committer.commit(new AppendRows(base, files, writer.finish()), options);
      nextId.incrementAndGet();
    } catch (ConflictException e) {
      assertThat(e).hasMessageContaining("a concurrent change of the table's schema");
    }
  }

  private static Long slowly(Long id) throws InterruptedException {
    Thread.sleep(id == 0 ? WORK_MILLIS : 0);
    return id;
  }
}
