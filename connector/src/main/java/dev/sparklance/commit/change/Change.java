package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.engine.ConflictException;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import java.util.List;
import java.util.function.Consumer;
import org.lance.CommitBuilder;
import org.lance.operation.Operation;

/** Something to commit, which knows what concurrent changes it can follow. */
public abstract class Change {
  /** The transaction that makes this change on top of one version. */
  public record Proposal(Operation operation, CommitNote note, Consumer<CommitBuilder> settings) {
    public Proposal(Operation operation, CommitNote note) {
      this(operation, note, builder -> {});
    }
  }

  private final TableRef table;
  private final List<DataFragment> written;

  /** {@code written} are new data files, which are deleted if the change cannot be committed. */
  public Change(TableRef table, List<DataFragment> written) {
    this.table = table;
    this.written = written;
  }

  public final TableRef table() {
    return table;
  }

  public List<DataFragment> written() {
    return written;
  }

  /** Its new files and folders other than {@link #written}, as paths within the table. */
  public List<String> otherFiles() {
    return List.of();
  }

  /** The version that the new one is made from. */
  public Snapshot source(Snapshot latest) {
    return latest;
  }

  /** Whether committing would leave the table as it is. */
  public boolean isEmpty() {
    return false;
  }

  /**
   * Called before each attempt, with a later version each time.
   *
   * @throws ConflictException if the change cannot follow that version
   */
  public abstract Proposal on(Snapshot latest);

  public Proposal onMissingTable() {
    throw conflict("a concurrent DROP of the table");
  }

  public final ConflictException conflict(String met) {
    return new ConflictException(table, met);
  }
}
