package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.commit.SchemaOperations;
import dev.sparklance.commit.conflict.ConcurrentCommits;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.engine.file.LanceFragments;
import dev.sparklance.error.LanceException;
import dev.sparklance.option.FileFormat;
import dev.sparklance.option.Settings;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import java.util.List;
import java.util.Locale;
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
  }

  /** What the writer wants of a table that was not there when it looked. */
  public enum Intent {
    CREATE,
    APPEND,
    REPLACE
  }

  private final TableDefinition definition;
  private final Optional<Snapshot> replaced;
  private final Intent intent;

  public DefineTable(
      TableDefinition definition,
      Optional<Snapshot> replaced,
      Intent intent,
      List<DataFragment> written) {
    super(definition.files().table(), written);
    this.definition = definition;
    this.replaced = replaced;
    this.intent = intent;
  }

  @Override
  public Proposal onMissingTable() {
    return replaced.isPresent() ? super.onMissingTable() : overwrite("create", 0);
  }

  @Override
  public Proposal on(Snapshot latest) {
    if (replaced.isPresent()) {
      // Concurrent rows cannot be kept under a new schema, and must not vanish unseen.
      for (ConcurrentCommits.Step step : ConcurrentCommits.steps(replaced.get(), latest)) {
        if (step.kind() != ConcurrentCommits.Kind.BOOKKEEPING
            && step.kind() != ConcurrentCommits.Kind.COMPACTION) {
          throw conflict(step.toString());
        }
      }
      return overwrite("replace", latest.countRows());
    }
    if (intent == Intent.CREATE) {
      throw new LostCreation(table());
    }
    if (intent == Intent.APPEND && fits(latest)) {
      return AppendRows.proposal(written());
    }
    throw conflict("a concurrent creation of the table");
  }

  private boolean fits(Snapshot latest) {
    return latest.format() == definition.files().format()
        && latest.schema().storesLike(definition.files().schema());
  }

  private Proposal overwrite(String operation, long rowsBefore) {
    FileSpec files = definition.files();
    return new Proposal(
        SchemaOperations.overwrite(
            files.schema().withoutIds(),
            LanceFragments.toLance(written()),
            definition.properties()),
        new CommitNote(operation, DataFragment.liveRows(written()), 0, rowsBefore),
        builder ->
            builder
                .storageFormat(
                    files.format() == FileFormat.V2_3
                        ? "next"
                        : files.format().name().toLowerCase(Locale.ROOT))
                .useStableRowIds(definition.stableRowIds())
                .enableV2ManifestPaths(files.options().get(Settings.V2_MANIFEST_PATHS)));
  }
}
