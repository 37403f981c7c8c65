package dev.sparklance.commit;

import dev.sparklance.commit.change.Change;
import dev.sparklance.commit.change.IndexUpkeep;
import dev.sparklance.commit.change.RelocateIndexes;
import dev.sparklance.commit.conflict.UnreadableIndexes;
import dev.sparklance.commit.publish.VersionPublisher;
import dev.sparklance.engine.ConflictException;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.VersionGoneException;
import dev.sparklance.engine.commit.Backoff;
import dev.sparklance.engine.commit.CommitAttempt;
import dev.sparklance.engine.commit.Publisher;
import dev.sparklance.engine.format.BranchManifest;
import dev.sparklance.engine.format.ManifestPatch;
import dev.sparklance.engine.format.MemWal;
import dev.sparklance.engine.format.StoredIndex;
import dev.sparklance.engine.workaround.FileModes;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.statistics.StatisticsStore;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.Operation;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The one way that a change becomes a version: strictly on top of the version it was checked on.
 */
public final class Committer {
  /** How often a change may catch up with other writers before it counts as an attempt. */
  private static final int MOST_CATCH_UPS = 10;

  private record Planned(CommitAttempt attempt, CommitNote note) {}

  private final Change change;
  private final TableRef table;
  private final Options options;
  private final VersionPublisher publisher;
  private final ConcurrentCommits concurrent;
  private final String transactionId = UUID.randomUUID().toString();

  /** Set once the change has been prepared for the first time, which may take hours. */
  private Optional<Instant> deadline = Optional.empty();

  Committer(Change change, Options options, Publisher store) {
    this.change = change;
    this.table = change.table();
    this.options = options;
    this.publisher = new VersionPublisher(store);
    this.concurrent = new ConcurrentCommits(change);
  }

  /** Commits a change, unless it is empty. */
  public static Optional<CommitResult> commit(Change change, Options options) {
    return new Committer(change, options, Publisher.of(change.table())).commit();
  }

  /** Refuses a table that no change may follow. Call it before a job, to spare its work. */
  public static void requireWritable(Snapshot latest, Options options) {
    latest.manifest().requireUnderstood(latest.table());
    MemWal.requireMerged(latest, options);
  }

  Optional<CommitResult> commit() {
    if (change.isEmpty()) {
      return Optional.empty();
    }
    CommitResult result;
    try {
      result = keepTrying();
    } catch (CommitUnknownException e) {
      throw e;
    } catch (RuntimeException e) {
      TableDirectory.discard(table, change.written());
      TableDirectory.removeIfEmpty(table);
      throw e;
    }
    StatisticsStore.record(table, change.written());
    return Optional.of(result);
  }

  private CommitResult keepTrying() {
    for (int attempts = 1; ; attempts++) {
      Optional<Planned> planned = plan(attempts);
      if (planned.isPresent() && publisher.publish(planned.get().attempt(), newFiles())) {
        return new CommitResult(planned.get().attempt().version(), attempts, planned.get().note());
      }
      if (attempts >= options.get(Settings.COMMIT_MAX_ATTEMPTS) || isOverdue()) {
        throw new ConflictException(
            table,
            "other writers at each of %d attempts, the most that commit_max_attempts and commit_timeout allow"
                .formatted(attempts));
      }
      Backoff.pause(table, attempts);
    }
  }

  /** Nothing if rivals keep ahead of the change, or took the latest version away meanwhile. */
  private Optional<Planned> plan(int attempts) {
    for (int catchUps = 1; ; catchUps++) {
      Optional<Snapshot> latest = Snapshot.findLatest(table);
      if (latest.isEmpty()) {
        Change.Proposal creation = change.describeCreation();
        return Optional.of(
            planned(latest, creation, ManifestPatch.setting(creation.properties()), attempts));
      }
      try {
        if (relocatesIndexes(latest.get())) {
          continue;
        }
        boolean tookTime = catchUp(latest.get());
        if (tookTime && catchUps < MOST_CATCH_UPS && !isOverdue()) {
          continue;
        }
        if (tookTime && !Snapshot.findLatest(table).equals(latest)) {
          return Optional.empty();
        }
        Change.Proposal proposal = change.describe(latest.get());
        return Optional.of(planned(latest, proposal, patch(latest.get(), proposal), attempts));
      } catch (VersionGoneException e) {
        if (latest.get().stillExists()) {
          throw e;
        }
        return Optional.empty();
      }
    }
  }

  /**
   * Checks and prepares the change. Returns whether that took time, in which rivals may have gone
   * on.
   */
  private boolean catchUp(Snapshot latest) {
    requireWritable(latest, options);
    boolean readCommits = concurrent.checkUpTo(latest);
    change.checkLatest(latest);
    LateWrites.check(change, latest);
    boolean worked = change.prepare(latest);
    startClock();
    return readCommits || worked;
  }

  /**
   * Repairs a version whose indexes lance-core cannot find. It shows none, so the change could not
   * guard them. This is the one case in which a change takes a second version.
   */
  private boolean relocatesIndexes(Snapshot latest) {
    if (change instanceof RelocateIndexes || latest.misplacedIndexes().isEmpty()) {
      return false;
    }
    try {
      return commit(new RelocateIndexes(latest), options).isPresent();
    } catch (CommitUnknownException e) {
      // Whatever became of the repair, the change itself was not committed.
      throw table.failure("commit to", Objects.requireNonNullElse(e.getCause(), e));
    }
  }

  private Planned planned(
      Optional<Snapshot> parent, Change.Proposal proposal, ManifestPatch patch, int attempts) {
    startClock();
    TableDirectory.requireVisible(table, change.written());
    return new Planned(
        new CommitAttempt(
            table,
            parent,
            proposal.operation(),
            patch,
            transactionId,
            proposal.note().properties(attempts, options)),
        proposal.note());
  }

  private ManifestPatch patch(Snapshot latest, Change.Proposal proposal) {
    List<StoredIndex> unreadable = new UnreadableIndexes(latest, proposal.operation()).toKeep();
    IndexUpkeep upkeep = new IndexUpkeep(latest, proposal.operation());
    Map<String, Optional<String>> properties = upkeep.definitions();
    properties.putAll(proposal.properties());
    Snapshot source = change.source(latest);
    long nextRowId = latest.manifest().nextRowId();
    List<Integer> removed = List.of();
    if (proposal.operation() instanceof Operation.Merge merge) {
      // lance-core's Merge neither removes fragments nor counts the row ids of new ones.
      removed = merge.removed();
      nextRowId += latest.capabilities().keepsRowIds() ? DataFragment.liveRows(merge.added()) : 0;
    }
    return new ManifestPatch(
        unreadable,
        upkeep.outdatedSegments(),
        source.misplacedIndexes(),
        properties,
        // A restore would hand out again the stable row ids of the versions that it undoes.
        source.manifest().nextRowId() < nextRowId
            ? OptionalLong.of(nextRowId)
            : OptionalLong.empty(),
        Set.copyOf(removed),
        Optional.of(source)
            .filter(other -> !other.table().location().equals(table.location()))
            .map(branch -> new BranchManifest(branch.manifest())));
  }

  private List<String> newFiles() {
    return Stream.concat(FileModes.pathsOf(change.written()).stream(), change.otherFiles().stream())
        .toList();
  }

  private void startClock() {
    deadline =
        deadline.or(
            () -> Optional.of(Instant.now().plusMillis(options.get(Settings.COMMIT_TIMEOUT))));
  }

  private boolean isOverdue() {
    return deadline.filter(Instant.now()::isAfter).isPresent();
  }
}
