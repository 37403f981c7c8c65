package dev.sparklance.commit.change;

import dev.sparklance.commit.StreamLedger;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.LanceException;
import dev.sparklance.storage.TableRef;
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
  private long checked;

  /** The batch is known not to be in {@code base}. */
  public StreamBatch(Change rows, Snapshot base, String query, long batch) {
    super(rows.table(), rows.written());
    this.rows = rows;
    this.query = query;
    this.batch = batch;
    this.checked = base.version();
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
  public Proposal on(Snapshot latest) {
    if (StreamLedger.find(latest, checked, query, batch) == StreamLedger.Finding.COMMITTED) {
      throw new AlreadyCommitted(table(), batch);
    }
    checked = latest.version();
    Proposal proposal = rows.on(latest);
    Map<String, String> mark =
        Map.of(StreamLedger.QUERY, query, StreamLedger.BATCH, Long.toString(batch));
    return new Proposal(proposal.operation(), proposal.note().with(mark), proposal.settings());
  }
}
