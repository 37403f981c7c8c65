package dev.sparklance.engine.commit;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.format.ManifestPatch;
import dev.sparklance.option.FileFormat;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.Operation;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.lance.CommitBuilder;
import org.lance.Transaction;

/**
 * One try at making the version after {@code parent}, and no other.
 *
 * @param parent nothing if the commit creates the table
 * @param properties what the transaction records
 */
public record CommitAttempt(
    TableRef table,
    Optional<Snapshot> parent,
    Operation operation,
    ManifestPatch patch,
    String transactionId,
    Map<String, String> properties) {
  /**
   * Why an attempt was not confirmed.
   *
   * @param wasSent whether the store was asked to publish the version, and so may have
   */
  public record Failure(Exception cause, boolean wasSent) {}

  public long version() {
    return parent.map(Snapshot::version).orElse(0L) + 1;
  }

  /** Compares more than numbers, which repeat after a DROP and can be freed by a cleanup. */
  public boolean isOvertaken() {
    return !Snapshot.findLatest(table).equals(parent);
  }

  /** Has lance-core write the manifest, and the publisher name it. Nothing if that succeeded. */
  public Optional<Failure> run(Publisher publisher, Runnable beforePublishing) {
    var lanceOperation =
        LanceOperations.of(
            operation,
            !patch.droppedIndexes().isEmpty() && parent.orElseThrow().capabilities().keepsRowIds());
    try (Transaction transaction =
        new Transaction.Builder()
            .uuid(transactionId)
            .readVersion(version() - 1)
            .operation(lanceOperation)
            .transactionProperties(properties)
            .build()) {
      Supplier<Optional<Failure>> throughHook =
          () ->
              run(
                  transaction,
                  new CompareAndSwapHook(this, lanceOperation, publisher, beforePublishing));
      return DirectCommit.suits(this, lanceOperation)
          ? new DirectCommit(this).run(transaction, throughHook)
          : throughHook.get();
    }
  }

  private Optional<Failure> run(Transaction transaction, CompareAndSwapHook hook) {
    try {
      builder(hook).execute(transaction).close();
      return Optional.empty();
    } catch (Exception e) {
      return hook.published()
          ? Optional.empty()
          : Optional.of(new Failure(hook.failure().orElse(e), hook.triedToPublish()));
    }
  }

  private CommitBuilder builder(CompareAndSwapHook hook) {
    // CommitBuilder(dataset) would ignore the hook.
    CommitBuilder builder =
        hook.committer(table.location().uri())
            .namespaceClient(hook)
            .namespaceClientManagedVersioning(true)
            .skipAutoCleanup(true)
            // 0 would retry many times, with long pauses.
            .maxRetries(1);
    if (operation instanceof Operation.Overwrite created) {
      builder
          .storageFormat(
              created.format() == FileFormat.V2_3
                  ? "next"
                  : created.format().name().toLowerCase(Locale.ROOT))
          .useStableRowIds(created.stableRowIds())
          .enableV2ManifestPaths(created.countsManifestsDown());
    }
    return builder;
  }
}
