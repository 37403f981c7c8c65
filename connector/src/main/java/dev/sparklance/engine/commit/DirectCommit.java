package dev.sparklance.engine.commit;

import dev.sparklance.engine.Lookouts;
import dev.sparklance.engine.commit.CommitAttempt.Failure;
import dev.sparklance.error.LanceException;
import dev.sparklance.storage.TableRef;
import java.util.Optional;
import java.util.function.Supplier;
import org.lance.CommitBuilder;
import org.lance.Transaction;
import org.lance.operation.Operation;
import org.lance.operation.Restore;
import org.lance.operation.SchemaOperation;

/**
 * A compare-and-swap on an object store in three requests, where {@link CompareAndSwapHook} takes
 * eleven. It is lance-core's own commit, from a handle that cannot rebase. Nobody sees the manifest
 * before it is published, so it takes no patch.
 */
final class DirectCommit {
  /**
   * What lance-core says when that handle is to read a rival's manifest, or the end of any file.
   */
  private static final String CANNOT_READ = "does not have sufficient data";

  private static final String NAME_TAKEN = "Commit conflict for version";

  private final CommitAttempt attempt;
  private final TableRef table;
  private boolean wasSent;

  DirectCommit(CommitAttempt attempt) {
    this.attempt = attempt;
    table = attempt.table();
  }

  /** With a handle on the table, lance-core would match a new schema to the old one by name. */
  static boolean suits(CommitAttempt attempt, Operation operation) {
    return !attempt.table().location().isLocal()
        && attempt.parent().isPresent()
        && attempt.patch().isEmpty()
        && !(operation instanceof SchemaOperation || operation instanceof Restore);
  }

  /**
   * Nothing if it succeeded.
   *
   * @param throughHook makes the commit if lance-core must read the files of an old table for it
   */
  Optional<Failure> run(Transaction transaction, Supplier<Optional<Failure>> throughHook) {
    for (int sends = 1; ; sends++) {
      try {
        Lookouts.commitOn(
            attempt.parent().orElseThrow(),
            parent ->
                // 0 would retry many times, with long pauses.
                new CommitBuilder(parent).skipAutoCleanup(true).maxRetries(1).execute(transaction));
        return Optional.empty();
      } catch (Exception e) {
        String message = String.valueOf(e.getMessage());
        wasSent |= !(e instanceof LanceException || precedesManifest(message));
        if (message.contains(CANNOT_READ) && !wasSent && !attempt.isOvertaken()) {
          return throughHook.get();
        }
        if (!message.contains(NAME_TAKEN)
            || !Backoff.beforeResending(table, attempt.version(), sends)) {
          return Optional.of(new Failure(e, wasSent));
        }
      }
    }
  }

  /** Any failure that is not known to come earlier counts as that of the manifest's request. */
  private boolean precedesManifest(String failure) {
    return failure.contains(CANNOT_READ)
        || failure.contains(attempt.transactionId() + ".txn")
        || failure.contains("Error performing list request");
  }
}
