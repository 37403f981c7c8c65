package dev.sparklance.maintenance;

import dev.sparklance.commit.DriverPool;
import dev.sparklance.commit.StreamLedger;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.directory.TableFiles;
import dev.sparklance.engine.format.Manifest;
import dev.sparklance.engine.ref.History;
import dev.sparklance.engine.ref.Refs;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Options;
import dev.sparklance.statistics.StatisticsStore;
import dev.sparklance.storage.TableRef;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Removes old versions. */
public final class Cleanup {
  private static final Duration DEFAULT_RETENTION = Duration.ofDays(7);

  private final Snapshot latest;
  private final List<Long> versions;
  private final long firstKept;

  /**
   * The version that was current at {@code olderThan} is kept, as a query of that time may be
   * reading it.
   */
  public Cleanup(Snapshot latest, Optional<Instant> olderThan, Optional<Integer> retainLast) {
    if (retainLast.orElse(1) < 1) {
      throw Refusal.invalidArgument(
          latest.table(),
          "retain_last cannot be %d. Keep at least one version."
              .formatted(retainLast.orElseThrow()));
    }
    if (olderThan.filter(Instant.now()::isBefore).isPresent()) {
      throw Refusal.invalidArgument(
          latest.table(),
          "older_than cannot be %s, which is in the future. Give a past time, or retain_last => 1 to keep only the latest version."
              .formatted(olderThan.get()));
    }
    this.latest = latest;
    List<History.Entry> history = History.list(latest);
    versions = history.stream().map(History.Entry::version).toList();
    Instant horizon =
        olderThan.orElse(
            retainLast.isPresent() ? Instant.MAX : Instant.now().minus(DEFAULT_RETENTION));
    int older =
        (int) history.stream().takeWhile(entry -> !entry.createdAt().isAfter(horizon)).count();
    firstKept =
        versions.get(Math.max(0, Math.min(older - 1, versions.size() - retainLast.orElse(1))));
  }

  public History.Removed run(Options options) {
    Set<Long> pinned = new Refs(latest).pinnedVersions();
    // A feature that lance-core does not know may name files, which it would take for leftovers.
    DriverPool.forEach(
        versions.stream().filter(version -> !isDue(version, pinned)).toList(),
        version -> Manifest.read(latest.table(), version).requireUnderstood(latest.table()));
    StreamLedger.preserve(latest, firstKept, options);
    // lance-core deletes no file that is newer than the oldest version kept, such as a tag's.
    Map<String, Long> passedOver =
        pinned.stream().anyMatch(pin -> pin < firstKept) ? unneededFiles(pinned) : Map.of();
    History.Removed removed = removeOldVersions();
    History.Removed all = passedOver.isEmpty() ? removed : alsoDelete(passedOver, removed);
    StatisticsStore.cleanUp(latest);
    return all;
  }

  /** What {@link #run} would remove of the versions and their data files. */
  public History.Removed dryRun() {
    Set<Long> pinned = new Refs(latest).pinnedVersions();
    Map<String, Long> files = unneededFiles(pinned);
    return new History.Removed(
        versions.stream().filter(version -> isDue(version, pinned)).count(),
        files.size(),
        files.values().stream().mapToLong(Long::longValue).sum());
  }

  /**
   * lance-core keeps a branch's files only if the branch spells this table's path just as we do, so
   * the start of any other branch has a tag meanwhile.
   */
  private History.Removed removeOldVersions() {
    Refs refs = new Refs(latest);
    String here = refs.currentBranch();
    List<String> tags = new ArrayList<>();
    try {
      for (Refs.Entry branch : refs.branches()) {
        if (branch.branch().equals(here)
            && branch.version() < firstKept
            && versions.contains(branch.version())
            && !spellsOurPath(refs.branch(branch.name()))) {
          String tag = "cleanup-" + UUID.randomUUID();
          new Refs(History.numbered(latest, branch.version())).createTag(tag);
          tags.add(tag);
        }
      }
      return History.removeBefore(latest, firstKept);
    } finally {
      tags.forEach(refs::dropTag);
    }
  }

  private boolean spellsOurPath(TableRef branch) {
    return Snapshot.findLatest(branch)
        .filter(found -> found.manifest().sources().containsValue(latest.table().location().uri()))
        .isPresent();
  }

  private boolean isDue(long version, Set<Long> pinned) {
    return version < firstKept && !pinned.contains(version);
  }

  private Map<String, Long> unneededFiles(Set<Long> pinned) {
    Map<String, Long> files =
        ownFiles(versions.stream().filter(version -> isDue(version, pinned)).toList());
    if (!files.isEmpty()) {
      List<Long> kept = versions.stream().filter(version -> !isDue(version, pinned)).toList();
      files.keySet().removeAll(ownFiles(kept).keySet());
    }
    return files;
  }

  private History.Removed alsoDelete(Map<String, Long> files, History.Removed removed) {
    // A tag or a restore may have come meanwhile.
    List<Long> left =
        History.list(Snapshot.latest(latest.table())).stream().map(History.Entry::version).toList();
    files.keySet().removeAll(ownFiles(left).keySet());
    return latest
        .table()
        .call(
            "clean up",
            () -> {
              try (TableFiles stored = TableFiles.open(latest.table()).orElse(null)) {
                if (stored == null) {
                  return removed;
                }
                // lance-core has counted those that it deleted.
                Set<String> present = Set.copyOf(stored.names("data"));
                files.keySet().retainAll(present);
                stored.deleteData(
                    files.keySet().stream()
                        .flatMap(TableFiles::withBlobFolder)
                        .filter(present::contains)
                        .toList());
                return new History.Removed(
                    removed.versions(),
                    removed.dataFiles() + files.size(),
                    removed.bytes() + files.values().stream().mapToLong(Long::longValue).sum());
              }
            });
  }

  private Map<String, Long> ownFiles(List<Long> chosen) {
    Map<String, Long> files = new HashMap<>();
    chosen.stream()
        .flatMap(version -> Snapshot.find(latest.table(), version).stream())
        .flatMap(snapshot -> snapshot.fragments().stream())
        .forEach(fragment -> files.putAll(fragment.ownFileSizes()));
    return files;
  }
}
