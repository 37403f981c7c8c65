package dev.sparklance.commit;

import dev.sparklance.engine.History;
import dev.sparklance.engine.LanceException;
import dev.sparklance.engine.Native;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.TableRef;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.lance.CommitBuilder;
import org.lance.Transaction;
import org.slf4j.LoggerFactory;

/**
 * The one way that a change becomes a version: strictly on top of the version it was checked on.
 */
public final class Committer {
  private static final long FIRST_BACKOFF_MILLIS = 10;
  private static final long LONGEST_BACKOFF_MILLIS = 2_000;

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
    int attempt = 0;
    while (true) {
      Optional<Snapshot> latest = Snapshot.findLatest(table);
      Change.Proposal proposal = latest.map(this::propose).orElseGet(change::onMissingTable);
      TableDirectory.requireVisible(table, change.written());
      Optional<Change> first =
          latest.flatMap(version -> IndexKeeper.before(version, proposal.operation()));
      if (first.isPresent()) {
        commitFirst(first.get());
        continue;
      }
      Gate gate = new Gate(table, latest, publisher, proposal.operation());
      attempt++;
      if (attempt(gate, proposal, attempt)) {
        latest.ifPresent(version -> tidyUp(version, proposal));
        return new CommitResult(gate.version(), attempt, proposal.note());
      }
      if (attempt >= options.get(Settings.COMMIT_MAX_ATTEMPTS) || Instant.now().isAfter(deadline)) {
        throw change.conflict(
            "other writers at each of %d attempts, the most that commit_max_attempts and commit_timeout allow"
                .formatted(attempt));
      }
      backOff(attempt);
    }
  }

  private Change.Proposal propose(Snapshot latest) {
    Change.Proposal proposal = change.on(latest);
    IndexKeeper.during(latest, proposal.operation());
    return proposal;
  }

  private void commitFirst(Change preparation) {
    try {
      commit(preparation, options);
    } catch (CommitUnknownException e) {
      // Whatever became of that, the change itself was not committed.
      throw new LanceException(table, "commit to", Objects.requireNonNullElse(e.getCause(), e));
    }
  }

  /** The change has landed, so nothing here may fail it. */
  private void tidyUp(Snapshot before, Change.Proposal proposal) {
    try {
      IndexKeeper.after(before, proposal.operation()).ifPresent(next -> commit(next, options));
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(Committer.class)
          .warn("Could not update the index definitions of {}", table, e);
    }
  }

  /** Returns false if another writer got in first. */
  private boolean attempt(Gate gate, Change.Proposal proposal, int attempt) {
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
            .readVersion(gate.version() - 1)
            .operation(proposal.operation())
            .transactionProperties(proposal.note().properties(attempt, options))
            .build()) {
      builder.execute(transaction).close();
      return true;
    } catch (Exception e) {
      return gate.published() || landedDespite(gate.failure().orElse(e), gate);
    }
  }

  private boolean landedDespite(Exception failure, Gate gate) {
    if (!gate.triedToPublish()) {
      if (gate.isOvertaken()) {
        return false;
      }
      throw new LanceException(table, "commit to", failure);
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
    throw new LanceException(table, "commit to", failure);
  }

  private void backOff(int attempt) {
    long ceiling = Math.min(LONGEST_BACKOFF_MILLIS, FIRST_BACKOFF_MILLIS << Math.min(attempt, 16));
    try {
      Thread.sleep(ThreadLocalRandom.current().nextLong(ceiling));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LanceException(table, "commit to", e);
    }
  }
}
