package dev.sparklance.commit.change;

import dev.sparklance.commit.StreamLedger;
import dev.sparklance.commit.conflict.ConcurrentCommit;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.LanceException;
import dev.sparklance.storage.TableRef;
import java.util.Map;

/**
 * One micro-batch of a streaming query. Its transaction names the query and the batch, so that it
 * is committed at most once.
 */
public final class StreamBatch extends ForwardingChange {
  /** Another run of the same query committed the batch first. */
  public static final class AlreadyCommitted extends LanceException {
    private static final long serialVersionUID = 1;

    AlreadyCommitted(TableRef table, long batch) {
      super("Lance table %s already holds batch %d of this stream.".formatted(table, batch), null);
    }
  }

  private final String query;
  private final long batch;
  private final long knownAbsentUpTo;

  /** The batch is known not to be in {@code base}. */
  public StreamBatch(Change rows, Snapshot base, String query, long batch) {
    super(rows);
    this.query = query;
    this.batch = batch;
    this.knownAbsentUpTo = base.version();
  }

  @Override
  public void check(ConcurrentCommit commit) {
    if (commit.version() > knownAbsentUpTo
        && commit
            .findOrigin()
            .filter(origin -> StreamLedger.holds(origin, query, batch))
            .isPresent()) {
      throw new AlreadyCommitted(table(), batch);
    }
    super.check(commit);
  }

  @Override
  public void checkLatest(Snapshot latest) {
    if (latest.version() > knownAbsentUpTo && StreamLedger.recordsBatch(latest, query, batch)) {
      throw new AlreadyCommitted(table(), batch);
    }
    super.checkLatest(latest);
  }

  @Override
  public Proposal describe(Snapshot latest) {
    Proposal proposal = super.describe(latest);
    Map<String, String> mark =
        Map.of(StreamLedger.QUERY, query, StreamLedger.BATCH, Long.toString(batch));
    return new Proposal(proposal.operation(), proposal.note().with(mark), proposal.properties());
  }
}
