package dev.sparklance.write;

import dev.sparklance.commit.CommitResult;
import dev.sparklance.spark.SumMetric;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** What Spark's UI shows for a write: progress from the tasks, and the commit from the driver. */
public final class WriteMetrics {
  /** Spark copies metrics of the first two names into a stage's output totals. */
  private enum Kind {
    ROWS("recordsWritten", "rows written"),
    BYTES("bytesWritten", "bytes written"),
    FILES("filesWritten", "files written"),
    INSERTED("rowsInserted", "rows inserted"),
    UPDATED("rowsUpdated", "rows updated"),
    DELETED("rowsDeleted", "rows deleted"),
    ATTEMPTS("commitAttempts", "commit attempts"),
    VERSION("committedVersion", "committed version");

    final String key;
    final String label;

    Kind(String key, String label) {
      this.key = key;
      this.label = label;
    }

    CustomTaskMetric of(long value) {
      return new SumMetric.Value(key, value);
    }
  }

  private WriteMetrics() {}

  public static CustomMetric[] supported() {
    return Arrays.stream(Kind.values())
        .map(kind -> new SumMetric(kind.key, kind.label))
        .toArray(CustomMetric[]::new);
  }

  public static CustomTaskMetric[] of(WriteProgress progress) {
    return new CustomTaskMetric[] {
      Kind.ROWS.of(progress.rows()),
      Kind.BYTES.of(progress.bytes()),
      Kind.FILES.of(progress.files())
    };
  }

  public static CustomTaskMetric[] of(Optional<CommitResult> commit) {
    return commit.stream()
        .flatMap(
            result ->
                Stream.of(
                    Kind.INSERTED.of(result.note().inserted()),
                    Kind.UPDATED.of(result.note().updated()),
                    Kind.DELETED.of(result.note().deleted()),
                    Kind.ATTEMPTS.of(result.attempts()),
                    Kind.VERSION.of(result.version())))
        .toArray(CustomTaskMetric[]::new);
  }
}
