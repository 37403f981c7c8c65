package dev.sparklance.maintenance;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.commit.CommitResult;
import dev.sparklance.commit.Committer;
import dev.sparklance.commit.StreamLedger;
import dev.sparklance.commit.change.Change;
import dev.sparklance.commit.conflict.ConcurrentCommit;
import dev.sparklance.engine.ConflictException;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.VersionGoneException;
import dev.sparklance.engine.directory.TableFiles;
import dev.sparklance.engine.ref.History;
import dev.sparklance.engine.ref.Refs;
import dev.sparklance.error.Refusal;
import dev.sparklance.scan.TableState;
import dev.sparklance.statistics.StatisticsStore;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.Operation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.collections4.SetUtils;

/**
 * Makes a branch's latest version the next of the table that it started from. The branch's own
 * files are copied there first, so that it can be dropped afterwards.
 */
public final class PublishBranch extends Change {
  private final Snapshot branch;
  private final String name;

  private PublishBranch(Snapshot start, Snapshot branch, String name) {
    super(start);
    this.branch = branch;
    this.name = name;
  }

  /** Nothing if the branch has no version of its own. */
  public static Optional<CommitResult> run(TableState table, String typed) {
    Snapshot latest = table.snapshot();
    Refs refs = new Refs(latest);
    Refs.Entry entry = refs.requireBranch(typed);
    if (!entry.branch().equals(refs.currentBranch())) {
      throw Refusal.invalidArgument(
          latest.table(),
          "the branch '%s' started from %s, and can be published only there. Name that as the table."
              .formatted(entry.name(), entry.branch()));
    }
    Snapshot branch = Snapshot.latest(refs.branch(entry.name()));
    if (branch.version() == entry.version()) {
      return Optional.empty();
    }
    Committer.requireWritable(branch, table.options());
    PublishBranch change =
        new PublishBranch(History.numbered(latest, entry.version()), branch, entry.name());
    // The committer checks these too, but only once the files are copied.
    for (long version = entry.version() + 1; version <= latest.version(); version++) {
      change.requireUnchangedBy(version, History.origin(latest.table(), version));
    }
    change.copyFiles();
    Optional<CommitResult> result = Committer.commit(change, table.options());
    StatisticsStore.copy(branch, latest.table());
    return result;
  }

  @Override
  public Snapshot source(Snapshot latest) {
    return branch;
  }

  @Override
  public void check(ConcurrentCommit commit) {
    requireUnchangedBy(commit.version(), commit.findOrigin());
  }

  /**
   * Lance has no such operation. As a restore, it makes every client's concurrent write conflict.
   */
  @Override
  public Proposal describe(Snapshot latest) {
    Map<String, Optional<String>> properties = new HashMap<>();
    for (String key : SetUtils.union(latest.properties().keySet(), branch.properties().keySet())) {
      if (!StreamLedger.isProperty(key)) {
        properties.put(key, Optional.ofNullable(branch.properties().get(key)));
      }
    }
    return new Proposal(new Operation.Restore(latest.version()), note(latest), properties);
  }

  /** Like the other procedures' notes, it counts rows that were rewritten in place as updated. */
  private CommitNote note(Snapshot latest) {
    long inserted = 0;
    long updated = 0;
    long deleted = DataFragment.liveRows(latest.fragments());
    for (DataFragment fragment : branch.fragments()) {
      int own = fragment.ownFileSizes().size();
      if (own == fragment.dataFiles().size()) {
        inserted += fragment.liveRows();
      } else {
        deleted -= fragment.liveRows();
        updated += own > 0 ? fragment.liveRows() : 0;
      }
    }
    return new CommitNote("publish_branch", inserted, updated, deleted)
        .with(Map.of("spark.branch", name));
  }

  private void requireUnchangedBy(long version, Optional<History.Origin> commit) {
    String operation = commit.map(CommitNote::operation).orElse("change");
    if (!operation.equals(StreamLedger.OPERATION)) {
      throw new ConflictException(
          table(),
          "version %d (%s), made since the branch '%s' started".formatted(version, operation, name),
          "Start a new branch from the latest version, and make the changes there.");
    }
  }

  /**
   * After a failure the copies wait for a cleanup, since another call may be publishing the same
   * files.
   */
  private void copyFiles() {
    VersionFiles own = new VersionFiles(branch);
    TableFiles directory = VersionFiles.open(branch.table(), "copy a branch's files");
    List<String> files =
        table()
            .call(
                "publish a branch of",
                () -> {
                  try (directory) {
                    return directory.all().stream().filter(own::contains).toList();
                  }
                });

    if (!own.areAmong(files)) {
      throw new VersionGoneException(branch);
    }
    FileCopies.run(branch.table(), table().location(), files, "publish a branch of");
  }
}
