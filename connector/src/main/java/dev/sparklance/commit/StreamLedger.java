package dev.sparklance.commit;

import dev.sparklance.commit.change.Change;
import dev.sparklance.commit.conflict.ConcurrentCommit;
import dev.sparklance.engine.ConflictException;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.History;
import dev.sparklance.option.Options;
import dev.sparklance.table.Operation;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Which micro-batches a table holds. An Append can carry a mark only in its transaction, which a
 * cleanup erases, so a cleanup first copies the marks into the table's properties.
 */
public final class StreamLedger {
  public enum Finding {
    COMMITTED,
    ABSENT,
    /** A version that could have held the batch is gone, and its mark was not copied. */
    UNKNOWN
  }

  public static final String QUERY = "spark.stream_id";
  public static final String BATCH = "spark.stream_batch";

  /** What the history calls a version that only copies marks. */
  public static final String OPERATION = "record_streams";

  /** Followed by a query's id; the value is its last batch. */
  private static final String LAST_BATCH = "spark.stream.last_batch.";

  /** The first and the last of the versions whose marks have been copied. */
  private static final String COPIED = "spark.stream.versions";

  private record Span(long first, long last) {
    static Span copied(Snapshot snapshot) {
      String text = snapshot.properties().getOrDefault(COPIED, "1-0");
      int dash = text.indexOf('-');
      return new Span(
          Long.parseLong(text.substring(0, dash)), Long.parseLong(text.substring(dash + 1)));
    }

    boolean contains(long version) {
      return first <= version && version <= last;
    }
  }

  private StreamLedger() {}

  public static boolean isProperty(String key) {
    return key.startsWith(LAST_BATCH) || key.equals(COPIED);
  }

  /** Looks for a batch, or a later one of its query, among the versions after {@code since}. */
  public static Finding find(Snapshot latest, long since, String query, long batch) {
    if (since >= latest.version()) {
      return Finding.ABSENT;
    }
    if (recordsBatch(latest, query, batch)) {
      return Finding.COMMITTED;
    }
    Span copied = Span.copied(latest);
    Finding finding = Finding.ABSENT;
    for (long version = since + 1; version <= latest.version(); version++) {
      if (copied.contains(version)) {
        continue;
      }
      Optional<History.Origin> origin = History.origin(latest.table(), version);
      if (origin.isEmpty()) {
        finding = Finding.UNKNOWN;
      } else if (holds(origin.get(), query, batch)) {
        return Finding.COMMITTED;
      }
    }
    return finding;
  }

  /**
   * To be called before the versions below {@code oldestKept} are removed. It commits a version
   * only if streams have written to the table, and the marks of those versions are not yet copied.
   */
  public static Optional<CommitResult> preserve(Snapshot latest, long oldestKept, Options options) {
    return Span.copied(latest).last() >= oldestKept - 1
        ? Optional.empty()
        : Committer.commit(new CopyMarks(latest), options);
  }

  /** Whether a commit is of this batch, or of a later one of its query. */
  public static boolean holds(History.Origin commit, String query, long batch) {
    return query.equals(commit.properties().get(QUERY)) && batchOf(commit) >= batch;
  }

  /**
   * Whether the table's properties, where a cleanup copies the marks, show this batch or a later
   * one.
   */
  public static boolean recordsBatch(Snapshot latest, String query, long batch) {
    return Long.parseLong(latest.properties().getOrDefault(LAST_BATCH + query, "-1")) >= batch;
  }

  private static long batchOf(History.Origin commit) {
    return Long.parseLong(commit.properties().getOrDefault(BATCH, "-1"));
  }

  private static final class CopyMarks extends Change {
    private final Snapshot base;
    private final Map<String, Long> lastBatches = new HashMap<>();

    /** The first of the versions whose marks are all known. */
    private long first;

    /** Goes from the base back, so as to stop where an earlier cleanup has been. */
    CopyMarks(Snapshot base) {
      super(base);
      this.base = base;
      Span copied = Span.copied(base);
      first = copied.first();
      for (long version = base.version(); version > copied.last() && version >= first; version--) {
        add(version, History.origin(table(), version));
      }
    }

    @Override
    public boolean isEmpty() {
      return lastBatches.isEmpty() && !base.properties().containsKey(COPIED);
    }

    @Override
    public void check(ConcurrentCommit commit) {
      add(commit.version(), commit.findOrigin());
    }

    @Override
    public void checkLatest(Snapshot latest) {
      if (!Span.copied(latest).equals(Span.copied(base))) {
        throw new ConflictException(table(), "a concurrent cleanup or restore");
      }
    }

    @Override
    public Proposal describe(Snapshot latest) {
      Map<String, Optional<String>> entries = new HashMap<>();
      lastBatches.forEach(
          (query, batch) -> entries.put(LAST_BATCH + query, Optional.of(batch.toString())));
      // The version being made holds no mark, so it counts as copied.
      entries.put(COPIED, Optional.of(first + "-" + (latest.version() + 1)));
      return new Proposal(new Operation.UpdateConfig(entries), CommitNote.of(OPERATION));
    }

    private void add(long version, Optional<History.Origin> commit) {
      if (commit.isEmpty()) {
        first = Math.max(first, version + 1);
      }
      commit
          .map(origin -> origin.properties().get(QUERY))
          .ifPresent(query -> lastBatches.merge(query, batchOf(commit.orElseThrow()), Math::max));
    }
  }
}
