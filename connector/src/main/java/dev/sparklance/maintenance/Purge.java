package dev.sparklance.maintenance;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.commit.Committer;
import dev.sparklance.commit.LateWrites;
import dev.sparklance.commit.change.Change;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.directory.TableFiles;
import dev.sparklance.engine.ref.History;
import dev.sparklance.engine.ref.Refs;
import dev.sparklance.error.LanceException;
import dev.sparklance.error.Refusal;
import dev.sparklance.index.IndexRefresh;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.TableState;
import dev.sparklance.statistics.StatisticsStore;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.IndexSegment;
import dev.sparklance.table.Operation;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Leaves no byte of a deleted row, a replaced value or a dropped column in a table's directory. It
 * rewrites the files that hold any, builds the indexes anew, and then deletes whatever the latest
 * version does not need.
 */
public final class Purge {
  /** Where values can lie outside the files of a version. Statistics are rewritten as a whole. */
  private static final Pattern MAY_HOLD_VALUES =
      Pattern.compile(
          "(data|_deletions|_indices|_transactions|_commit\\.lance/[^/]+)/.+|_versions/(?!\\d+\\.manifest$|latest_version_hint).+");

  /** What a purge did. */
  public record Outcome(
      long version,
      long fragmentsRewritten,
      long rowsPurged,
      long indexesRebuilt,
      long versionsRemoved) {}

  private final TableState state;
  private final Snapshot base;
  private final TableRef table;
  private final Options options;
  private final List<DataFragment> wasteful;
  private final Set<UUID> oldSegments;

  private Purge(TableState state) {
    this.state = state;
    base = state.snapshot();
    table = base.table();
    options = state.options().with(Settings.COMPACT_DELETED_PERCENT, 0);
    Compaction.requireMaintainable(base);
    oldSegments =
        base.indexes().stream()
            .filter(segment -> !segment.isInternal())
            .map(IndexSegment::id)
            .collect(Collectors.toSet());
    wasteful =
        base.fragments().stream().filter(new CompactionPlanner(base, options)::holdsWaste).toList();
  }

  public static Outcome run(TableState state) {
    Purge purge = new Purge(state);
    PurgeObstacles.requireNone(purge.base, purge.keptIn(purge.base));
    try (TableFiles files = VersionFiles.open(purge.table, "find the files of failed writes")) {
      return purge.run(files);
    } catch (IOException e) {
      throw purge.table.failure("purge", e);
    }
  }

  private Outcome run(TableFiles files) throws IOException {
    if (!files.names("_mem_wal").isEmpty()) {
      throw Refusal.inUse(
          table,
          "deleted values would stay in the MemWAL, where another client has logged rows. Nothing"
              + " was changed. Copy the rows to a new table, and drop this one.");
    }
    Compaction.Outcome rewritten = Compaction.run(base, wasteful, options);
    List<IndexRefresh.Outcome> indexes =
        IndexRefresh.run(state.at(Snapshot.latest(table)), Optional.empty(), true);
    // A write whose files are listed here began before the next version, and so cannot commit after
    // it.
    List<String> listed = files.all();
    long version =
        Committer.commit(new Seal(Snapshot.latest(table), indexes), options)
            .orElseThrow()
            .version();
    Snapshot sealed = History.numbered(Snapshot.latest(table), version);
    List<String> newRefs = PurgeObstacles.refs(sealed, keptIn(sealed));
    if (!newRefs.isEmpty()) {
      throw unfinished("%s came meanwhile. Drop that".formatted(String.join(" and ", newRefs)));
    }
    History.Removed removed = new Cleanup(sealed, Optional.empty(), Optional.of(1)).run(options);
    files.delete(leftovers(listed, sealed));
    StatisticsStore.rewrite(Snapshot.latest(table));
    return new Outcome(
        version,
        rewritten.fragmentsRemoved(),
        rewritten.rowsPurged(),
        indexes.stream().filter(index -> index.action().equals("rebuilt")).count(),
        removed.versions());
  }

  private List<DataFragment> keptIn(Snapshot version) {
    Set<String> doomed = filesOf(wasteful);
    return version.fragments().stream()
        .filter(fragment -> Collections.disjoint(doomed, fragment.files()))
        .toList();
  }

  static Set<String> filesOf(List<DataFragment> fragments) {
    return fragments.stream()
        .flatMap(fragment -> fragment.files().stream())
        .collect(Collectors.toSet());
  }

  /** A transaction's file is named after the version before its own. */
  private static List<String> leftovers(List<String> listed, Snapshot sealed) {
    VersionFiles needed = new VersionFiles(sealed);
    List<String> ofTags =
        new Refs(sealed)
            .pinnedVersions().stream()
                .map(version -> "_transactions/%s-".formatted(version - 1))
                .toList();
    return listed.stream()
        .filter(file -> MAY_HOLD_VALUES.matcher(file).matches() && !needed.contains(file))
        .filter(file -> ofTags.stream().noneMatch(file::startsWith))
        .toList();
  }

  private LanceException unfinished(String why) {
    return new LanceException(
        "Lance table %s still holds deleted values, and no row has changed: %s, and call purge_deleted again."
            .formatted(table, why),
        null);
  }

  /**
   * The version that is to be left. It restores the one before it, which every client takes for a
   * conflict with its own write, and so it has no trace of that one's statement.
   */
  private final class Seal extends Change {
    private final List<IndexRefresh.Outcome> indexes;

    Seal(Snapshot latest, List<IndexRefresh.Outcome> indexes) {
      super(latest);
      this.indexes = indexes;
    }

    @Override
    public void checkLatest(Snapshot latest) {
      if (keptIn(latest).size() < latest.fragments().size()) {
        throw unfinished(
            "another statement changed the rows that it was rewriting. Stop such writers");
      }
      for (IndexSegment segment : latest.indexes()) {
        if (oldSegments.contains(segment.id())) {
          throw unfinished(
              "the index '%s' could not be built again %s. Drop it"
                  .formatted(
                      segment.name(),
                      indexes.stream().flatMap(index -> index.reason().stream()).toList()));
        }
      }
    }

    @Override
    public Proposal describe(Snapshot latest) {
      return new Proposal(
          new Operation.Restore(latest.version()),
          CommitNote.of("purge_deleted"),
          Map.of(LateWrites.PURGED_AT, Optional.of(Long.toString(latest.version() + 1))));
    }
  }
}
