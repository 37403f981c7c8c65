package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.commit.Committer;
import dev.sparklance.commit.conflict.ConcurrentCommit;
import dev.sparklance.engine.ConflictException;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.Operation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Something to commit. {@link Committer} takes every change through the same steps, and repeats
 * them for each race that it loses:
 *
 * <ol>
 *   <li>{@link #check} each concurrent commit, and {@link #checkLatest} the version that they led
 *       to;
 *   <li>{@link #prepare} whatever must be written or computed for that version;
 *   <li>{@link #describe} the operation.
 * </ol>
 *
 * Only the last step lies in the window in which a race is lost, so it must be quick.
 */
public abstract class Change {
  /**
   * The transaction that makes a change on top of one version.
   *
   * @param properties table properties to set in the same version; an empty value removes its key
   */
  public record Proposal(
      Operation operation, CommitNote note, Map<String, Optional<String>> properties) {
    public Proposal(Operation operation, CommitNote note) {
      this(operation, note, Map.of());
    }

    public Proposal setting(Map<String, Optional<String>> more) {
      Map<String, Optional<String>> all = new HashMap<>(properties);
      all.putAll(more);
      return new Proposal(operation, note, all);
    }
  }

  private final TableRef table;
  private final Optional<Snapshot> base;

  /** A change that was worked out from {@code base}. */
  protected Change(Snapshot base) {
    this(base.table(), Optional.of(base));
  }

  Change(TableRef table, Optional<Snapshot> base) {
    this.table = table;
    this.base = base;
  }

  public final TableRef table() {
    return table;
  }

  /** The version that the statement read, unless it found no table. */
  public final Optional<Snapshot> base() {
    return base;
  }

  /** Its new data files, which are deleted if it cannot be committed. */
  public List<DataFragment> written() {
    return List.of();
  }

  /** Whether its files hold values that the table's constraints have not seen before. */
  public boolean writesNewValues() {
    return !written().isEmpty();
  }

  /** The fragments of its base of which it leaves no row. */
  public List<DataFragment> removed() {
    return List.of();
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

  /** Throws a conflict if the change cannot follow this commit. It sees each one once, in order. */
  public void check(ConcurrentCommit commit) {}

  /** Throws a conflict if the change cannot be made to this version, whatever led to it. */
  public void checkLatest(Snapshot latest) {}

  /** Returns whether it took so long that the committer should look for a later version. */
  public boolean prepare(Snapshot latest) {
    return false;
  }

  public abstract Proposal describe(Snapshot latest);

  /** Takes the place of all steps if there is no table. */
  public Proposal describeCreation() {
    throw conflict("a concurrent DROP of the table");
  }

  protected final ConflictException conflict(String met) {
    return new ConflictException(table, met);
  }
}
