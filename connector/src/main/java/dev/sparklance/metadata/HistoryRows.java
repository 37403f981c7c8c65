package dev.sparklance.metadata;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.History;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.jspecify.annotations.Nullable;

/** One row for each version. Other clients record no row counts, so theirs are NULL. */
final class HistoryRows {
  static final String COLUMNS =
      "version BIGINT, timestamp TIMESTAMP_LTZ, operation STRING, rows_inserted BIGINT,"
          + " rows_updated BIGINT, rows_deleted BIGINT, total_rows BIGINT, commit_attempts BIGINT,"
          + " commit_label STRING";

  private HistoryRows() {}

  static List<Row> of(Snapshot latest) {
    return History.list(latest).stream()
        .map(entry -> row(entry, History.origin(latest.table(), entry.version())))
        .toList();
  }

  private static Row row(History.Entry entry, Optional<History.Origin> origin) {
    Map<String, String> note = origin.map(History.Origin::properties).orElse(Map.of());
    return RowFactory.create(
        entry.version(),
        entry.createdAt(),
        origin.map(CommitNote::operation).orElse(null),
        number(note.get(CommitNote.INSERTED)),
        number(note.get(CommitNote.UPDATED)),
        number(note.get(CommitNote.DELETED)),
        entry.rows(),
        number(note.get(CommitNote.ATTEMPTS)),
        note.get(CommitNote.LABEL));
  }

  private static @Nullable Long number(@Nullable String text) {
    return text == null ? null : Long.valueOf(text);
  }
}
