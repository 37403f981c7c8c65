package dev.sparklance.write;

import dev.sparklance.engine.TableDirectory;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import java.util.List;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** A batch write whose tasks' files belong to the job until it succeeds, and then to the commit. */
public abstract class CommittingBatchWrite implements BatchWrite {
  private final TableRef table;
  private final String description;
  private boolean handedOver;

  protected CommittingBatchWrite(TableRef table, String description) {
    this.table = table;
    this.description = description;
  }

  protected abstract void complete(WriterCommitMessage[] messages);

  /** After a failed job, some messages are null. */
  protected abstract List<DataFragment> files(WriterCommitMessage[] messages);

  /** Any attempt of a task may finish, since only the one that the driver hears of counts. */
  @Override
  public final boolean useCommitCoordinator() {
    return false;
  }

  @Override
  public final void commit(WriterCommitMessage[] messages) {
    handedOver = true;
    complete(messages);
  }

  @Override
  public final void abort(WriterCommitMessage[] messages) {
    // After a failed commit, only the committer knows whether a version may name the files.
    if (!handedOver) {
      TableDirectory.discard(table, files(messages));
      TableDirectory.removeIfEmpty(table);
    }
  }

  @Override
  public final String toString() {
    return description;
  }
}
