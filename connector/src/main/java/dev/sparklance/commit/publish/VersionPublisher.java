package dev.sparklance.commit.publish;

import dev.sparklance.commit.CommitUnknownException;
import dev.sparklance.engine.OwnChanges;
import dev.sparklance.engine.commit.CommitAttempt;
import dev.sparklance.engine.commit.Publisher;
import dev.sparklance.engine.ref.History;
import dev.sparklance.engine.workaround.FileModes;
import dev.sparklance.storage.Location;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Runs attempts at one commit, and finds out what became of those that the store did not confirm.
 */
public final class VersionPublisher {
  private final Publisher store;

  public VersionPublisher(Publisher store) {
    this.store = store;
  }

  /**
   * Returns false if another writer got in first.
   *
   * @param newFiles the files and folders that the version is the first to name, as paths in the
   *     table
   * @throws CommitUnknownException if the version may still appear
   */
  public boolean publish(CommitAttempt attempt, List<String> newFiles) {
    Location table = attempt.table().location();
    OwnChanges.note(table, attempt.version());
    String transaction =
        "_transactions/%s-%s.txn".formatted(attempt.version() - 1, attempt.transactionId());
    boolean landed =
        attempt
            .run(
                store,
                () ->
                    FileModes.followUmask(
                        table, Stream.concat(newFiles.stream(), Stream.of(transaction)).toList()))
            .map(failure -> landedDespite(failure, attempt))
            .orElse(true);
    if (landed) {
      FileModes.followUmask(table, List.of("_versions/latest_version_hint.json"));
    }
    return landed;
  }

  private boolean landedDespite(CommitAttempt.Failure failure, CommitAttempt attempt) {
    if (failure.wasSent()) {
      // Even "already exists" proves nothing: a store's client repeats a request whose reply was
      // lost.
      Optional<History.Origin> winner = winner(attempt, failure.cause());
      if (winner.isPresent()) {
        return winner.get().id().equals(attempt.transactionId());
      }
      if (!store.failureIsFinal()) {
        throw new CommitUnknownException(attempt.table(), attempt.version(), failure.cause());
      }
    }
    if (attempt.isOvertaken()) {
      return false;
    }
    throw attempt.table().failure("commit to", failure.cause());
  }

  private static Optional<History.Origin> winner(CommitAttempt attempt, Exception failure) {
    try {
      return History.origin(attempt.table(), attempt.version());
    } catch (RuntimeException e) {
      CommitUnknownException unknown =
          new CommitUnknownException(attempt.table(), attempt.version(), failure);
      unknown.addSuppressed(e);
      throw unknown;
    }
  }
}
