package dev.sparklance.commit;

import dev.sparklance.commit.change.Change;
import dev.sparklance.commit.change.ChangeProperties;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.History;
import dev.sparklance.option.Options;
import dev.sparklance.storage.TableRef;
import java.util.HashMap;
import java.util.List;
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

  /** Looks for a batch, or a later one of its query, among the versions after {@code since}. */
  public static Finding find(Snapshot latest, long since, String query, long batch) {
    if (since >= latest.version()) {
      return Finding.ABSENT;
    }
    if (Long.parseLong(latest.properties().getOrDefault(LAST_BATCH + query, "-1")) >= batch) {
      return Finding.COMMITTED;
    }
    Span copied = Span.copied(latest);
    Finding finding = Finding.ABSENT;
    for (long version = since + 1; version <= latest.version(); version++) {
      if (copied.contains(version)) {
        continue;
      }
      Optional<Map<String, String>> note = note(latest.table(), version);
      if (note.isEmpty()) {
        finding = Finding.UNKNOWN;
      } else if (query.equals(note.get().get(QUERY)) && batchOf(note.get()) >= batch) {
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

  private static Optional<Map<String, String>> note(TableRef table, long version) {
    return History.origin(table, version).map(History.Origin::properties);
  }

  private static long batchOf(Map<String, String> note) {
    return Long.parseLong(note.getOrDefault(BATCH, "-1"));
  }

  private static final class CopyMarks extends Change {
    private final Snapshot base;
    private final Map<String, Long> lastBatches = new HashMap<>();
    private Span copied;

    CopyMarks(Snapshot base) {
      super(base.table(), List.of());
      this.base = base;
      this.copied = Span.copied(base);
      catchUp(base);
    }

    @Override
    public boolean isEmpty() {
      return lastBatches.isEmpty() && !base.properties().containsKey(COPIED);
    }

    @Override
    public Proposal on(Snapshot latest) {
      if (!Span.copied(latest).equals(Span.copied(base))) {
        throw conflict("a concurrent cleanup or restore");
      }
      catchUp(latest);
      Map<String, Optional<String>> entries = new HashMap<>();
      lastBatches.forEach(
          (query, batch) -> entries.put(LAST_BATCH + query, Optional.of(batch.toString())));
      // The version being made holds no mark, so it counts as copied.
      entries.put(COPIED, Optional.of(copied.first() + "-" + (latest.version() + 1)));
      return new Proposal(
          new ChangeProperties(latest, entries).on(latest).operation(),
          CommitNote.of("record_streams"));
    }

    /** Goes from the latest back, so as to stop where an earlier cleanup has been. */
    private void catchUp(Snapshot latest) {
      long first = copied.first();
      for (long version = latest.version(); version > copied.last(); version--) {
        Optional<Map<String, String>> note = note(table(), version);
        if (note.isEmpty()) {
          first = version + 1;
          break;
        }
        String query = note.get().get(QUERY);
        if (query != null) {
          lastBatches.merge(query, batchOf(note.get()), Math::max);
        }
      }
      copied = new Span(first, latest.version());
    }
  }
}
