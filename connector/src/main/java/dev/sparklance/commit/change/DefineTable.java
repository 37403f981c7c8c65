package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.commit.conflict.ConcurrentCommit;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.error.ErrorCondition;
import dev.sparklance.error.LanceException;
import dev.sparklance.layout.StoredLayout;
import dev.sparklance.option.Settings;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.Operation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Creates a table, or replaces its schema and all its rows. */
public final class DefineTable extends Change {
  /** Another writer created the table first. */
  public static final class LostCreation extends LanceException {
    private static final long serialVersionUID = 1;

    LostCreation(TableRef table) {
      super(
          "Lance table %s already exists: a concurrent writer created it.".formatted(table), null);
    }

    @Override
    public ErrorCondition condition() {
      return ErrorCondition.ALREADY_EXISTS;
    }
  }

  /** What the writer wants of a table that was not there when it looked. */
  public enum Intent {
    CREATE,
    APPEND,
    REPLACE
  }

  private final TableDefinition definition;
  private final List<DataFragment> written;
  private final Intent intent;

  public DefineTable(
      TableDefinition definition,
      Optional<Snapshot> replaced,
      Intent intent,
      List<DataFragment> written) {
    super(definition.files().table(), replaced);
    this.definition = definition;
    this.written = written;
    this.intent = intent;
  }

  @Override
  public List<DataFragment> written() {
    return written;
  }

  /** Concurrent rows cannot be kept under a new schema, and must not vanish unseen. */
  @Override
  public void check(ConcurrentCommit commit) {
    if (commit.kind() != ConcurrentCommit.Kind.BOOKKEEPING
        && commit.kind() != ConcurrentCommit.Kind.COMPACTION) {
      throw conflict(commit.describe());
    }
  }

  @Override
  public void checkLatest(Snapshot latest) {
    if (base().isEmpty() && intent == Intent.CREATE) {
      throw new LostCreation(table());
    } else if (base().isEmpty() && !(intent == Intent.APPEND && definition.files().fit(latest))) {
      throw conflict("a concurrent creation of the table");
    }
  }

  @Override
  public Proposal describe(Snapshot latest) {
    if (base().isEmpty()) {
      return AppendRows.proposal(written);
    }
    Proposal replace = overwrite("replace", latest.countRows());
    Map<String, Optional<String>> removed =
        new HashMap<>(
            StoredLayout.changes(
                latest.metadata(), definition.files().layout(), definition.files().schema()));
    removed.values().removeIf(Optional::isPresent);
    return new Proposal(replace.operation(), replace.note(), removed);
  }

  @Override
  public Proposal describeCreation() {
    return base().isPresent() ? super.describeCreation() : overwrite("create", 0);
  }

  private Proposal overwrite(String statement, long rowsBefore) {
    FileSpec files = definition.files();
    Map<String, String> properties = new HashMap<>(definition.properties());
    properties.putAll(StoredLayout.properties(files.layout(), files.schema()));
    return new Proposal(
        new Operation.Overwrite(
            files.schema().withoutIds(),
            written,
            properties,
            files.format(),
            definition.stableRowIds(),
            files.options().get(Settings.V2_MANIFEST_PATHS)),
        new CommitNote(statement, DataFragment.liveRows(written), 0, rowsBefore));
  }
}
