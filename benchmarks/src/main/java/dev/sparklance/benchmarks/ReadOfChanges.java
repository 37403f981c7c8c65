package dev.sparklance.benchmarks;

import dev.sparklance.benchmarks.floor.LanceAlone;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Reads every value of the rows that one upsert deleted and inserted. */
record ReadOfChanges(boolean paired) implements Read {
  private static final Upsert UPSERT = ChangeWorkloads.ITEMS;

  /**
   * Iceberg tells no changes across delete files, so its table rewrites files. Delta must be told
   * to record them.
   */
  private static final Step SET_UP =
      Step.action((table, round) -> table.create(properties(table.format())))
          .then(UPSERT.cacheChanges())
          .then(UPSERT.merge());

  /** With {@code paired}, an update's two rows are marked as such. */
  static Workload workload(String name, boolean paired) {
    ReadOfChanges read = new ReadOfChanges(paired);
    Floors floors =
        new Floors(
            (lance, round) ->
                () ->
                    checksum(
                            lance,
                            lance.frame("SELECT *, 'insert' _change_type FROM ${source}_changes_0"),
                            "1")
                        .collect(),
            (lance, round) ->
                LanceAlone.scan(
                    Snapshot.latest(TableRef.atPath(lance.location(), StorageOptions.NONE)),
                    List.of(lance.frame("TABLE ${source}").columns()),
                    Optional.of("l_orderkey % 100 = 0")));
    return new Workload(
        name,
        Source.LINEITEM,
        List.of(Target.timesIcebergAndDelta(3)),
        false,
        SET_UP,
        Step.NOTHING,
        read,
        floors);
  }

  @Override
  public Dataset<Row> frame(Table table, int round) {
    Dataset<Row> changes =
        switch (table.format()) {
          case LANCE ->
              table.frame(
                  "SELECT * FROM lance_changes('${table}', 2%s)"
                      .formatted(
                          paired
                              ? ", key => '%s'".formatted(String.join(",", UPSERT.keys()))
                              : ""));
          case DELTA -> table.frame("SELECT * FROM table_changes('${table}', 1)");
          case ICEBERG -> icebergChanges(table);
          case PARQUET -> throw new IllegalArgumentException("Parquet has no versions");
        };
    return checksum(
        table,
        changes,
        "concat(lower(_change_type) IN ('insert', 'update_postimage', 'update_after'), %s)"
            .formatted(paired ? "startswith(lower(_change_type), 'update')" : "''"));
  }

  private Dataset<Row> icebergChanges(Table table) {
    long created =
        table
            .sql("SELECT min_by(snapshot_id, committed_at) FROM ${table}.snapshots")
            .get(0)
            .getLong(0);
    table.sql(
        "CALL iceberg.system.create_changelog_view('${table}', changelog_view => 'changelog', options => map('start-snapshot-id', '%d')%s)"
            .formatted(
                created,
                paired
                    ? ", identifier_columns => array('%s')"
                        .formatted(String.join("', '", UPSERT.keys()))
                    : ""));
    return table.frame("TABLE changelog");
  }

  /** One row, whose checksum covers each change's values and its {@code kind}. */
  private static Dataset<Row> checksum(Table table, Dataset<Row> changes, String kind) {
    String columns = String.join(", ", table.frame("TABLE ${source}").columns());
    return changes.selectExpr("count(*)", "sum(bigint(hash(%s, %s)))".formatted(kind, columns));
  }

  private static Map<String, String> properties(Format format) {
    Map<String, String> properties = new HashMap<>();
    if (format == Format.DELTA) {
      properties.putAll(format.rowLevelProperties());
      properties.put("delta.enableChangeDataFeed", "true");
    }
    return properties;
  }
}
