package dev.sparklance.commit;

import dev.sparklance.commit.change.Change;
import dev.sparklance.commit.change.DefineTable;
import dev.sparklance.commit.change.ForwardingChange;
import dev.sparklance.engine.ConflictException;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.Operation;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.math.NumberUtils;
import org.slf4j.LoggerFactory;

/**
 * The options {@code txnAppId} and {@code txnVersion} of a write that may be repeated. A table
 * property keeps each job's highest number. It is set in the write's own version, and no cleanup
 * removes it.
 */
public record WriteId(String job, long number) {
  public static final String PROPERTY_PREFIX = "spark.txn.";

  public static Optional<WriteId> of(TableRef table, Options options) {
    Optional<String> job =
        options.find(Settings.TXN_APP_ID).map(String::strip).filter(name -> !name.isEmpty());
    Optional<Long> number = options.find(Settings.TXN_VERSION);
    if (job.isPresent() != number.isPresent()) {
      throw Refusal.invalidOption(
          table,
          "%s is given without %s. Give both, or neither."
              .formatted(
                  job.isPresent() ? "txnAppId" : "txnVersion",
                  job.isPresent() ? "txnVersion" : "txnAppId"));
    }
    return job.map(name -> new WriteId(name, number.orElseThrow()));
  }

  /** Commits the rows of a batch write, unless its options show it to be a repeat. */
  public static Optional<CommitResult> commitOnce(Change rows, Options options) {
    Optional<WriteId> id = of(rows.table(), options);
    return id.isEmpty() ? Committer.commit(rows, options) : id.get().commit(rows, options);
  }

  public boolean isIn(Snapshot version) {
    String highest = version.properties().get(PROPERTY_PREFIX + job);
    return highest != null && NumberUtils.toLong(highest, Long.MIN_VALUE) >= number;
  }

  public void logSkipped(TableRef table) {
    LoggerFactory.getLogger(WriteId.class)
        .warn(
            "Nothing is written to Lance table {}, which has had txnVersion {} of {} or a later"
                + " one.",
            table,
            number,
            job);
  }

  private Optional<CommitResult> commit(Change rows, Options options) {
    try {
      return Committer.commit(new Recorded(rows), options);
    } catch (ConflictException | DefineTable.LostCreation e) {
      // Whatever the conflict was about, it does not matter once a copy of this write has landed.
      if (Snapshot.findLatest(rows.table()).filter(this::isIn).isEmpty()) {
        throw e;
      }
      logSkipped(rows.table());
      return Optional.empty();
    }
  }

  private final class Recorded extends ForwardingChange {
    Recorded(Change rows) {
      super(rows);
    }

    /** A write that changed no row might change some if it ran again later. */
    @Override
    public boolean isEmpty() {
      return false;
    }

    @Override
    public void checkLatest(Snapshot latest) {
      if (isIn(latest)) {
        throw conflict("a copy of itself");
      }
      super.checkLatest(latest);
    }

    @Override
    public Proposal describe(Snapshot latest) {
      return super.isEmpty()
          ? new Proposal(new Operation.UpdateConfig(entry()), CommitNote.of("record_write"))
          : super.describe(latest).setting(entry());
    }

    @Override
    public Proposal describeCreation() {
      return super.describeCreation().setting(entry());
    }

    private Map<String, Optional<String>> entry() {
      return Map.of(PROPERTY_PREFIX + job, Optional.of(Long.toString(number)));
    }
  }
}
