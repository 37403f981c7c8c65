package dev.sparklance.write;

import dev.sparklance.commit.Committer;
import dev.sparklance.commit.StreamLedger;
import dev.sparklance.commit.change.Change;
import dev.sparklance.commit.change.StreamBatch;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Use;
import dev.sparklance.table.DataFragment;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;
import org.slf4j.LoggerFactory;

/** Writes one micro-batch, as one commit, unless an earlier run of the query has. */
final class StreamSink implements StreamingWrite {
  private record Tasks(TaskWriter.Factory tasks) implements StreamingDataWriterFactory {
    @Override
    public DataWriter<InternalRow> createWriter(int partitionId, long taskId, long epochId) {
      return tasks.createWriter(partitionId, taskId);
    }
  }

  private final Snapshot base;
  private final TaskWriter.Factory tasks;
  private final String query;
  private final boolean complete;
  private final Function<List<DataFragment>, Change> change;
  private final Runnable afterCommit;
  private boolean handedOver;

  /**
   * @param complete whether {@code change} replaces the table's rows with the batch's
   */
  StreamSink(
      Snapshot base,
      TaskWriter.Factory tasks,
      LogicalWriteInfo info,
      boolean complete,
      Function<List<DataFragment>, Change> change,
      Runnable afterCommit) {
    base.table().check(() -> Use.WRITE_STREAM.check(info.options().asCaseSensitiveMap()));
    this.base = base;
    this.tasks = tasks;
    this.query = info.queryId();
    this.complete = complete;
    this.change = change;
    this.afterCommit = afterCommit;
  }

  @Override
  public StreamingDataWriterFactory createStreamingWriterFactory(PhysicalWriteInfo info) {
    return new Tasks(tasks);
  }

  @Override
  public boolean useCommitCoordinator() {
    return false;
  }

  @Override
  public void commit(long batch, WriterCommitMessage[] messages) {
    List<DataFragment> written = LanceWrite.written(messages);
    if (written.isEmpty() && !complete) {
      return;
    }
    CommitAttempts attempts = new CommitAttempts(base.table(), query);
    // In this order, a run that is still going elsewhere is seen here or else by StreamBatch.
    Snapshot latest = Snapshot.latest(base.table());
    List<CommitAttempts.Attempt> earlier = attempts.list();
    if (earlier.stream().anyMatch(attempt -> settles(attempt, batch, latest, attempts))) {
      TableDirectory.discard(base.table(), written);
      return;
    }
    attempts.add(CommitAttempts.Attempt.of(batch, latest, written));
    earlier.stream().filter(attempt -> attempt.batch() < batch).forEach(attempts::remove);
    Change rows = change.apply(written);
    handedOver = true;

    try {
      Committer.commit(new StreamBatch(rows, latest, query, batch), tasks.files().options());
      afterCommit.run();
    } catch (StreamBatch.AlreadyCommitted e) {
      LoggerFactory.getLogger(StreamSink.class).info("Another run of the query got in first", e);
    }
  }

  /** Whether an earlier attempt shows that the batch is in the table. */
  private boolean settles(
      CommitAttempts.Attempt attempt, long batch, Snapshot latest, CommitAttempts attempts) {
    if (!attempt.mayBeOn(latest) && !attempt.mayBeOn(Snapshot.latest(base.table()))) {
      throw Refusal.invalidCheckpoint(
          base.table(),
          "the checkpoint %s is of a stream to another table, or to one that has been dropped, so this table lacks its earlier batches. Give a new checkpointLocation."
              .formatted(attempts.directory().getParent()));
    }
    if (attempt.batch() != batch) {
      return attempt.batch() > batch;
    }
    StreamLedger.Finding finding = StreamLedger.find(latest, attempt.version(), query, batch);
    // A complete result can be written twice.
    if (finding != StreamLedger.Finding.UNKNOWN || complete) {
      return finding == StreamLedger.Finding.COMMITTED;
    }
    if (latest.fragments().stream()
        .anyMatch(fragment -> fragment.files().contains(attempt.file()))) {
      return true;
    }
    throw Refusal.invalidCheckpoint(
        base.table(),
        "a cleanup removed the versions after %d that would show whether batch %d of this stream was committed. Delete that batch's rows if the table has them, then delete %s and start the stream again."
            .formatted(attempt.version(), batch, attempts.directory()));
  }

  @Override
  public void abort(long batch, WriterCommitMessage[] messages) {
    // After a failed commit, only the committer knows whether a version may name the files.
    if (!handedOver) {
      TableDirectory.discard(base.table(), LanceWrite.written(messages));
    }
  }

  @Override
  public String toString() {
    return "Lance stream to " + base.table();
  }
}
