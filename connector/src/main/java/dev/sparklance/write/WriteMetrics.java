package dev.sparklance.write;

import dev.sparklance.commit.CommitResult;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomSumMetric;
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
  }

  /** A sum over tasks. */
  public static final class Sum extends CustomSumMetric {
    private final Kind kind;

    /** The UI makes one by reflection, only to add up values. */
    public Sum() {
      this(Kind.ROWS);
    }

    private Sum(Kind kind) {
      this.kind = kind;
    }

    @Override
    public String name() {
      return kind.key;
    }

    @Override
    public String description() {
      return kind.label;
    }
  }

  private record Value(String name, long value) implements CustomTaskMetric {
    Value(Kind kind, long value) {
      this(kind.key, value);
    }
  }

  private WriteMetrics() {}

  public static CustomMetric[] supported() {
    return Arrays.stream(Kind.values()).map(Sum::new).toArray(CustomMetric[]::new);
  }

  public static CustomTaskMetric[] of(WriteProgress progress) {
    return new CustomTaskMetric[] {
      new Value(Kind.ROWS, progress.rows()),
      new Value(Kind.BYTES, progress.bytes()),
      new Value(Kind.FILES, progress.files())
    };
  }

  public static CustomTaskMetric[] of(Optional<CommitResult> commit) {
    return commit.stream()
        .flatMap(
            result ->
                Stream.of(
                    new Value(Kind.INSERTED, result.note().inserted()),
                    new Value(Kind.UPDATED, result.note().updated()),
                    new Value(Kind.DELETED, result.note().deleted()),
                    new Value(Kind.ATTEMPTS, result.attempts()),
                    new Value(Kind.VERSION, result.version())))
        .toArray(CustomTaskMetric[]::new);
  }
}
