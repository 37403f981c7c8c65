package dev.sparklance.rowlevel;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.commit.CommitResult;
import dev.sparklance.commit.WriteId;
import dev.sparklance.commit.change.Change;
import dev.sparklance.commit.change.ColumnPatch;
import dev.sparklance.commit.change.ColumnPatches;
import dev.sparklance.commit.change.Deletions;
import dev.sparklance.commit.change.RowDelta;
import dev.sparklance.commit.conflict.ReadSet;
import dev.sparklance.maintenance.AutoCompaction;
import dev.sparklance.scan.TableState;
import dev.sparklance.spark.Shipped;
import dev.sparklance.table.DataFragment;
import dev.sparklance.write.CommittingBatchWrite;
import dev.sparklance.write.WriteMetrics;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.write.DeltaBatchWrite;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** The driver's side of a MERGE, UPDATE or DELETE: it merges the tasks' results into one commit. */
final class LanceDeltaWrite implements DeltaWrite {
  private final String operation;
  private final TableState table;
  private final ReadSet reads;
  private final RowLevelJob job;
  private Optional<CommitResult> result = Optional.empty();

  private final class Tasks extends CommittingBatchWrite implements DeltaBatchWrite {
    Tasks() {
      super(job.files().table(), description());
    }

    @Override
    public DeltaWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
      return job;
    }

    @Override
    protected void complete(WriterCommitMessage[] messages) {
      result =
          WriteId.commitOnce(
              change(Shipped.openAll(messages, LanceDeltaWriter.Result.class)), table.options());
      result.ifPresent(unused -> AutoCompaction.after(table));
    }

    @Override
    protected List<DataFragment> files(WriterCommitMessage[] messages) {
      List<LanceDeltaWriter.Result> tasks =
          Shipped.openAll(messages, LanceDeltaWriter.Result.class);
      return Stream.concat(written(tasks).stream(), patches(tasks).stream().map(ColumnPatch::file))
          .toList();
    }
  }

  LanceDeltaWrite(String operation, TableState table, ReadSet reads, RowLevelJob job) {
    this.reads = reads;
    this.operation = operation;
    this.table = table;
    this.job = job;
  }

  @Override
  public DeltaBatchWrite toBatch() {
    return new Tasks();
  }

  private Change change(List<LanceDeltaWriter.Result> tasks) {
    Deletions deletions = new Deletions();
    tasks.forEach(task -> deletions.addAll(task.deletions()));
    List<DataFragment> written = written(tasks);
    long moved = tasks.stream().mapToLong(LanceDeltaWriter.Result::moved).sum();
    ColumnPatches patches =
        new ColumnPatches(
            job.cost().fields().fields(),
            patches(tasks),
            (latest, stale) -> ColumnPatcher.rebase(job, latest, stale));
    CommitNote note =
        new CommitNote(
            operation,
            DataFragment.liveRows(written) - moved,
            moved + patches.rows(),
            deletions.count() - moved);
    return new RowDelta(table.snapshot(), reads, deletions, written, patches, note);
  }

  private static List<ColumnPatch> patches(List<LanceDeltaWriter.Result> tasks) {
    return tasks.stream().flatMap(task -> task.patches().stream()).toList();
  }

  private static List<DataFragment> written(List<LanceDeltaWriter.Result> tasks) {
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
