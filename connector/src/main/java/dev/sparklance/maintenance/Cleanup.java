package dev.sparklance.maintenance;

import dev.sparklance.commit.StreamLedger;
import dev.sparklance.engine.History;
import dev.sparklance.engine.Refs;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.option.Options;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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
      throw latest
          .table()
          .refusal(
              "retain_last cannot be %d. Keep at least one version."
                  .formatted(retainLast.orElseThrow()));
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
    StreamLedger.preserve(latest, firstKept, options);
    return History.removeBefore(latest, firstKept);
  }

  /** What {@link #run} would remove of the versions and their data files. */
  public History.Removed dryRun() {
    Refs refs = new Refs(latest);
    String branch = refs.currentBranch();
    Set<Long> pinned =
        Stream.concat(refs.tags().stream(), refs.branches().stream())
            .filter(ref -> ref.branch().equals(branch))
            .map(Refs.Entry::version)
            .collect(Collectors.toSet());
    Map<Boolean, List<Long>> kept =
        versions.stream()
            .collect(
                Collectors.partitioningBy(
                    version -> version >= firstKept || pinned.contains(version)));
    List<Long> removed = kept.getOrDefault(false, List.of());
    Map<String, Long> files = ownFiles(removed);
    if (!files.isEmpty()) {
      files.keySet().removeAll(ownFiles(kept.getOrDefault(true, List.of())).keySet());
    }
    return new History.Removed(
        removed.size(), files.size(), files.values().stream().mapToLong(Long::longValue).sum());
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
