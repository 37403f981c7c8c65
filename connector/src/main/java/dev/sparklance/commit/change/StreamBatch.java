package dev.sparklance.commit.change;

import dev.sparklance.commit.StreamLedger;
import dev.sparklance.commit.conflict.ConcurrentCommit;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.LanceException;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import java.util.List;
import java.util.Map;

/**
 * One micro-batch of a streaming query. Its transaction names the query and the batch, so that it
 * is committed at most once.
 */
public final class StreamBatch extends Change {
  /** Another run of the same query committed the batch first. */
  public static final class AlreadyCommitted extends LanceException {
    private static final long serialVersionUID = 1;

    AlreadyCommitted(TableRef table, long batch) {
      super("Lance table %s already holds batch %d of this stream.".formatted(table, batch), null);
    }
  }

  private final Change rows;
  private final String query;
  private final long batch;
  private final long knownAbsentUpTo;

  /** The batch is known not to be in {@code base}. */
  public StreamBatch(Change rows, Snapshot base, String query, long batch) {
    super(rows.table(), rows.base());
    this.rows = rows;
    this.query = query;
    this.batch = batch;
    this.knownAbsentUpTo = base.version();
  }

  @Override
  public List<String> otherFiles() {
    return rows.otherFiles();
  }

  @Override
  public boolean isEmpty() {
    return rows.isEmpty();
  }

  @Override
  public List<DataFragment> written() {
    return rows.written();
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
    rows.check(commit);
  }

  @Override
  public void checkLatest(Snapshot latest) {
    if (latest.version() > knownAbsentUpTo && StreamLedger.recordsBatch(latest, query, batch)) {
      throw new AlreadyCommitted(table(), batch);
    }
    rows.checkLatest(latest);
  }

  @Override
  public boolean prepare(Snapshot latest) {
    return rows.prepare(latest);
  }

  @Override
  public Proposal describe(Snapshot latest) {
    Proposal proposal = rows.describe(latest);
    Map<String, String> mark =
        Map.of(StreamLedger.QUERY, query, StreamLedger.BATCH, Long.toString(batch));
    return new Proposal(proposal.operation(), proposal.note().with(mark), proposal.properties());
  }
}
