package dev.sparklance.catalog.procedure;

import dev.sparklance.LanceTable;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.History;
import dev.sparklance.error.Refusal;
import dev.sparklance.scan.TableState;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalog.Catalog;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** The arguments of one CALL, by name. */
final class Arguments {
  private final String procedure;
  private final CatalogPlugin catalog;
  private final StructType schema;
  private final InternalRow values;

  Arguments(String procedure, CatalogPlugin catalog, StructType schema, InternalRow values) {
    this.procedure = procedure;
    this.catalog = catalog;
    this.schema = schema;
    this.values = values;
  }

  CatalogPlugin catalog() {
    return catalog;
  }

  LanceTable table() {
    return TableLookup.find(catalog, required("table", String.class));
  }

  /** The table, for a procedure that changes it. */
  TableState writableTable() {
    return table().writableState(Map.of());
  }

  /** The version or tag in the argument {@code version}, or else the latest. */
  Snapshot version() {
    Snapshot latest = table().snapshot();
    return optional("version", String.class)
        .map(text -> History.resolve(latest, text))
        .orElse(latest);
  }

  /**
   * Spark refreshes a cached table after a statement, but knows nothing of what a procedure did.
   */
  void refreshCachedRows() {
    Catalog tables = SparkSession.active().catalog();
    String full = TableLookup.qualify(catalog, required("table", String.class));
    // To Spark's cache, cat.t and cat.default.t are two tables.
    for (String name :
        full.startsWith("`spark_catalog`")
            ? List.of(full)
            : List.of(full, full.replace(".`default`.", "."))) {
      if (tables.isCached(name)) {
        // A refresh would keep the cached table's old columns.
        tables.uncacheTable(name);
        tables.cacheTable(name);
      } else {
        tables.refreshTable(name);
      }
    }
  }

  /** The rows of a view, or of a table named as {@code table} is. */
  Dataset<Row> frame(String name) {
    SparkSession spark = SparkSession.active();
    String text = required(name, String.class);
    return spark.table(
        !text.contains("/") && spark.catalog().tableExists(text)
            ? text
            : TableLookup.qualify(catalog, text));
  }

  /** A map of strings in which NULL stands for the text NULL. */
  Map<String, String> texts(String name) {
    Map<String, String> texts = new LinkedHashMap<>();
    map(name).forEach((key, value) -> texts.put(key, value.orElse("NULL")));
    return texts;
  }

  /** A String, Long, Integer, Double or Boolean. */
  <T> Optional<T> optional(String name, Class<T> type) {
    int ordinal = schema.fieldIndex(name);
    return Optional.ofNullable(values.get(ordinal, schema.fields()[ordinal].dataType()))
        .map(value -> type.cast(value instanceof UTF8String ? value.toString() : value));
  }

  <T> T required(String name, Class<T> type) {
    return optional(name, type)
        .orElseThrow(
            () ->
                Refusal.invalidArgument(
                    "The argument '%s' of %s cannot be NULL.".formatted(name, procedure)));
  }

  Optional<Instant> instant(String name) {
    return optional(name, Long.class).map(DateTimeUtils::microsToInstant);
  }

  /** A map of strings in the order it was written, in which a value may be NULL. */
  Map<String, Optional<String>> map(String name) {
    Map<String, Optional<String>> entries = new LinkedHashMap<>();
    optional(name, MapData.class)
        .ifPresent(
            map -> {
              for (int i = 0; i < map.numElements(); i++) {
                entries.put(
                    map.keyArray().getUTF8String(i).toString(),
                    Optional.ofNullable(map.valueArray().get(i, DataTypes.StringType))
                        .map(Object::toString));
              }
            });
    return entries;
  }
}
