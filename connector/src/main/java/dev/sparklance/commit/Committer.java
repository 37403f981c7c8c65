package dev.sparklance.commit;

import dev.sparklance.commit.change.Change;
import dev.sparklance.commit.change.RelocateIndexes;
import dev.sparklance.commit.conflict.UnreadableIndexes;
import dev.sparklance.commit.publish.Backoff;
import dev.sparklance.commit.publish.CompareAndSwapHook;
import dev.sparklance.commit.publish.Publisher;
import dev.sparklance.engine.Native;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.VersionGoneException;
import dev.sparklance.engine.format.ManifestPatch;
import dev.sparklance.engine.format.MemWal;
import dev.sparklance.engine.ref.History;
import dev.sparklance.engine.workaround.FileModes;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.storage.TableRef;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import org.lance.CommitBuilder;
import org.lance.Transaction;
import org.slf4j.LoggerFactory;

/**
 * The one way that a change becomes a version: strictly on top of the version it was checked on.
 */
public final class Committer {
  private final Change change;
  private final TableRef table;
  private final Options options;
  private final Publisher publisher;
  private final String transactionId = UUID.randomUUID().toString();

  Committer(Change change, Options options, Publisher publisher) {
    this.change = change;
    this.table = change.table();
    this.options = options;
    this.publisher = publisher;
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
    try {
      return Optional.of(keepTrying());
    } catch (CommitUnknownException e) {
      throw e;
    } catch (RuntimeException e) {
      TableDirectory.discard(table, change.written());
      TableDirectory.removeIfEmpty(table);
      throw e;
    }
  }

  private CommitResult keepTrying() {
    Instant deadline = Instant.now().plusMillis(options.get(Settings.COMMIT_TIMEOUT));
    for (int attempt = 1; ; attempt++) {
      Optional<Plan> plan = plan();
      if (plan.isPresent() && attempt(plan.get(), attempt)) {
        return finish(plan.get(), attempt);
      }
      if (attempt >= options.get(Settings.COMMIT_MAX_ATTEMPTS) || Instant.now().isAfter(deadline)) {
        throw change.conflict(
            "other writers at each of %d attempts, the most that commit_max_attempts and commit_timeout allow"
                .formatted(attempt));
      }
      Backoff.pause(table, attempt);
    }
  }

  /** Nothing if a rival's commit and a cleanup took the latest version away meanwhile. */
  private Optional<Plan> plan() {
    while (true) {
      Optional<Snapshot> latest = Snapshot.findLatest(table);
      try {
        Optional<Plan> plan = latest.isEmpty() ? Optional.of(planCreation()) : planOn(latest.get());
        if (plan.isPresent()) {
          return plan;
        }
      } catch (VersionGoneException e) {
        if (latest.isEmpty() || latest.get().stillExists()) {
          throw e;
        }
        return Optional.empty();
      }
    }
  }

  private Plan planCreation() {
    Change.Proposal proposal = change.onMissingTable();
    TableDirectory.requireVisible(table, change.written());
    return new Plan(Optional.empty(), proposal, ManifestPatch.NONE);
  }

  /** Nothing if another change had to be committed first, and now is. */
  private Optional<Plan> planOn(Snapshot latest) {
    requireWritable(latest, options);
    if (!(change instanceof RelocateIndexes) && !latest.misplacedIndexes().isEmpty()) {
      // Until then the version shows no index, and the change could not guard them.
      commitFirst(new RelocateIndexes(latest));
      return Optional.empty();
    }
    Change.Proposal proposal = change.on(latest);
    ManifestPatch patch = patch(latest, proposal);
    TableDirectory.requireVisible(table, change.written());
    IndexKeeper.during(latest, proposal.operation());
    Optional<Change> first = IndexKeeper.before(latest, proposal.operation());
    first.ifPresent(this::commitFirst);
    return first.isPresent()
        ? Optional.empty()
        : Optional.of(new Plan(Optional.of(latest), proposal, patch));
  }

  private ManifestPatch patch(Snapshot latest, Change.Proposal proposal) {
    Snapshot source = change.source(latest);
    long nextRowId = latest.manifest().nextRowId();
    return new ManifestPatch(
        new UnreadableIndexes(latest, proposal.operation()).toKeep(),
        source.misplacedIndexes(),
        // A restore would hand out again the stable row ids of the versions that it undoes.
        source.manifest().nextRowId() < nextRowId
            ? OptionalLong.of(nextRowId)
            : OptionalLong.empty());
  }

  private void followUmask(Plan plan) {
    if (table.location().isLocal()) {
      List<String> paths = new ArrayList<>(FileModes.pathsOf(change.written()));
      paths.addAll(change.otherFiles());
      paths.add("_transactions/%s-%s.txn".formatted(plan.version() - 1, transactionId));
      FileModes.followUmask(table.location(), paths);
    }
  }

  private void commitFirst(Change preparation) {
    try {
      commit(preparation, options);
    } catch (CommitUnknownException e) {
      // Whatever became of that, the change itself was not committed.
      throw table.failure("commit to", Objects.requireNonNullElse(e.getCause(), e));
    }
  }

  /** The change has landed, so nothing here may fail it. */
  private CommitResult finish(Plan plan, int attempts) {
    FileModes.followUmask(table.location(), List.of("_versions/latest_version_hint.json"));
    plan.parent().ifPresent(before -> tidyUp(before, plan.proposal()));
    return new CommitResult(plan.version(), attempts, plan.proposal().note());
  }

  private void tidyUp(Snapshot before, Change.Proposal proposal) {
    try {
      IndexKeeper.after(before, proposal.operation()).ifPresent(next -> commit(next, options));
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(Committer.class)
          .warn("Could not update the index definitions of {}", table, e);
    }
  }

  /** Returns false if another writer got in first. */
  private boolean attempt(Plan plan, int attempt) {
    Change.Proposal proposal = plan.proposal();
    CompareAndSwapHook gate =
        new CompareAndSwapHook(table, plan, publisher, () -> followUmask(plan));
    CommitBuilder builder =
        // CommitBuilder(dataset) would ignore the gate.
        new CommitBuilder(table.location().uri(), Native.allocator())
            .writeParams(table.storageMap())
            .namespaceClient(gate)
            .tableId(List.of("table"))
            .namespaceClientManagedVersioning(true)
            .skipAutoCleanup(true)
            // 0 would retry many times, with long pauses.
            .maxRetries(1);
    proposal.settings().accept(builder);
    try (Transaction transaction =
        new Transaction.Builder()
            .uuid(transactionId)
            .readVersion(plan.version() - 1)
            .operation(proposal.operation())
            .transactionProperties(proposal.note().properties(attempt, options))
            .build()) {
      builder.execute(transaction).close();
      return true;
    } catch (Exception e) {
      return gate.published() || landedDespite(gate.failure().orElse(e), gate);
    }
  }

  private boolean landedDespite(Exception failure, CompareAndSwapHook gate) {
    if (!gate.triedToPublish()) {
      if (gate.isOvertaken()) {
        return false;
      }
      throw table.failure("commit to", failure);
    }
    // Even "already exists" proves nothing: a store's client repeats a request whose reply was
    // lost.
    Optional<History.Origin> origin;
    try {
      origin = History.origin(table, gate.version());
    } catch (RuntimeException e) {
      CommitUnknownException unknown = new CommitUnknownException(table, gate.version(), failure);
      unknown.addSuppressed(e);
      throw unknown;
    }
    if (origin.isPresent()) {
      return origin.get().id().equals(transactionId);
    }
    if (!publisher.failureIsFinal()) {
      throw new CommitUnknownException(table, gate.version(), failure);
    }
    if (gate.isOvertaken()) {
      return false;
    }
    throw table.failure("commit to", failure);
  }
}
