package dev.sparklance.rowlevel;

import dev.sparklance.commit.Change;
import dev.sparklance.commit.ChangeRows;
import dev.sparklance.commit.CommitNote;
import dev.sparklance.commit.CommitResult;
import dev.sparklance.commit.Committer;
import dev.sparklance.commit.Deletions;
import dev.sparklance.engine.DataFragment;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.read.TableState;
import dev.sparklance.spark.Shipped;
import dev.sparklance.write.WriteMetrics;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.write.DeltaBatchWrite;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** The driver's side of a MERGE, UPDATE or DELETE: it merges the tasks' results into one commit. */
final class RowChangeWrite implements DeltaWrite {
  private final String operation;
  private final TableState table;
  private final RowChangeJob job;
  private Optional<CommitResult> result = Optional.empty();
  private boolean handedOver;

  RowChangeWrite(String operation, TableState table, RowChangeJob job) {
    this.operation = operation;
    this.table = table;
    this.job = job;
  }

  @Override
  public DeltaBatchWrite toBatch() {
    return new DeltaBatchWrite() {
      @Override
      public DeltaWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
        return job;
      }

      /** The coordinator would fail a speculative or retried task that it has not authorized. */
      @Override
      public boolean useCommitCoordinator() {
        return false;
      }

      @Override
      public void commit(WriterCommitMessage[] messages) {
        handedOver = true;
        result =
            Committer.commit(
                change(Shipped.openAll(messages, RowChangeWriter.Result.class)), table.options());
      }

      @Override
      public void abort(WriterCommitMessage[] messages) {
        if (!handedOver) {
          TableDirectory.discard(
              job.files().table(),
              written(Shipped.openAll(messages, RowChangeWriter.Result.class)));
        }
      }

      @Override
      public String toString() {
        return description();
      }
    };
  }

  private Change change(List<RowChangeWriter.Result> tasks) {
    Deletions deletions = new Deletions();
    tasks.forEach(task -> deletions.addAll(task.deletions()));
    List<DataFragment> written = written(tasks);
    long updated = tasks.stream().mapToLong(RowChangeWriter.Result::updated).sum();
    CommitNote note =
        new CommitNote(
            operation,
            DataFragment.liveRows(written) - updated,
            updated,
            deletions.count() - updated);
    return new ChangeRows(table.snapshot(), table.readSet(), deletions, written, note);
  }

  private static List<DataFragment> written(List<RowChangeWriter.Result> tasks) {
    return tasks.stream().flatMap(task -> task.written().stream()).toList();
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return WriteMetrics.supported();
  }

  @Override
  public CustomTaskMetric[] reportDriverMetrics() {
    return WriteMetrics.of(result);
  }

  @Override
  public String description() {
    return "Lance %s of %s, KeptColumns: %s"
        .formatted(operation, job.files().table(), List.of(job.carried().columns().fieldNames()));
  }

  @Override
  public String toString() {
    return description();
  }
}
