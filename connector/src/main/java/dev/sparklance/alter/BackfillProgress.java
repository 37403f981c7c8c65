package dev.sparklance.alter;

import dev.sparklance.spark.Scala;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Names the jobs that compute columns in Spark's UI, and logs each twentieth of their rows. */
final class BackfillProgress extends SparkListener implements AutoCloseable {
  private static final String DESCRIPTION = "spark.job.description";
  private static final String MARK = "lance.backfill";
  private static final int STEPS = 20;

  private final SparkContext spark = SparkSession.active().sparkContext();
  private final @Nullable String outerDescription = spark.getLocalProperty(DESCRIPTION);
  private final String mark = UUID.randomUUID().toString();
  private final String title;
  private final Set<Object> stages = new HashSet<>();
  private volatile long rows = 1;
  private long done;

  BackfillProgress(TableRef table, List<Field> columns) {
    title =
        "Computing %s of Lance table %s"
            .formatted(columns.stream().map(Field::getName).toList(), table);
    spark.setLocalProperty(MARK, mark);
    spark.addSparkListener(this);
  }

  /** Counts towards the rows of these fragments. */
  void expect(List<DataFragment> fragments) {
    rows = Math.max(1, DataFragment.liveRows(fragments));
    spark.setJobDescription(String.format(Locale.ROOT, "%s, for %,d rows", title, rows));
  }

  @Override
  public void onJobStart(SparkListenerJobStart job) {
    if (job.properties() != null && mark.equals(job.properties().getProperty(MARK))) {
      stages.addAll(Scala.list(job.stageIds()));
    }
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd task) {
    if (stages.contains(task.stageId())
        && task.taskInfo().successful()
        && task.taskMetrics() != null) {
      long before = done;
      done = Math.min(rows, done + task.taskMetrics().inputMetrics().recordsRead());
      if (done * STEPS / rows > before * STEPS / rows) {
        LoggerFactory.getLogger(BackfillProgress.class)
            .info("{}: {} of {} rows", title, done, rows);
      }
    }
  }

  @Override
  public void close() {
    spark.removeSparkListener(this);
    spark.setLocalProperty(MARK, null);
    spark.setLocalProperty(DESCRIPTION, outerDescription);
  }
}
