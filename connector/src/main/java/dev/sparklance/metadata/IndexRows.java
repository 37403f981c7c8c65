package dev.sparklance.metadata;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.table.DataFragment;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;

/** One row for each index. */
final class IndexRows {
  static final String COLUMNS =
      "name STRING, type STRING, columns ARRAY<STRING>, indexed_rows BIGINT, unindexed_rows BIGINT,"
          + " segments INT, options MAP<STRING, STRING>";

  private IndexRows() {}

  static List<Row> of(Snapshot snapshot) {
    return IndexEntry.all(snapshot).stream()
        .sorted(Comparator.comparing(IndexEntry::name))
        .map(IndexRows::row)
        .toList();
  }

  private static Row row(IndexEntry index) {
    Map<String, String> options = new TreeMap<>();
    index.definition().options().forEach((key, value) -> options.put(key, value.toString()));
    return RowFactory.create(
        index.name(),
        index.definition().type(),
        List.of(String.join(".", index.column())),
        DataFragment.liveRows(index.covered()),
        DataFragment.liveRows(index.uncovered()),
        index.segments().size(),
        options);
  }
}
