package dev.sparklance.benchmarks;

import java.util.Locale;
import java.util.Map;

/** A table format, and the least that Spark must be told to use it. */
enum Format implements Contender {
  LANCE("Lance", "lance_tables.default"),
  PARQUET("Parquet", "spark_catalog.parquet_tables"),
  ICEBERG("Iceberg", "iceberg.db"),
  DELTA("Delta", "spark_catalog.delta_tables");

  private static final int BUCKETS = 8;

  private final String title;
  private final String namespace;

  Format(String title, String namespace) {
    this.title = title;
    this.namespace = namespace;
  }

  /** Settings for one Spark that serves every format, with all tables under {@code root}. */
  static Map<String, Object> sparkSettings(String root) {
    return Map.of(
        "spark.sql.warehouse.dir",
        root + "/warehouse",
        "spark.sql.catalog.lance_tables",
        "dev.sparklance.catalog.LanceCatalog",
        "spark.sql.catalog.lance_tables.root",
        root + "/lance",
        "spark.sql.catalog.iceberg",
        "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.iceberg.type",
        "hadoop",
        "spark.sql.catalog.iceberg.warehouse",
        root + "/iceberg",
        "spark.sql.catalog.spark_catalog",
        "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.extensions",
        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions,"
            + "io.delta.sql.DeltaSparkSessionExtension");
  }

  @Override
  public String title() {
    return title;
  }

  String provider() {
    return name().toLowerCase(Locale.ROOT);
  }

  String namespace() {
    return namespace;
  }

  String directory(String root, String table) {
    return switch (this) {
      case LANCE -> root + "/lance/" + table + ".lance";
      case PARQUET, DELTA -> root + "/warehouse/" + provider() + "_tables.db/" + table;
      case ICEBERG -> root + "/iceberg/db/" + table;
    };
  }

  /** The clause for buckets of a key. Delta has none. */
  String buckets(String key) {
    return switch (this) {
      case LANCE, ICEBERG -> "PARTITIONED BY (bucket(%d, %s))".formatted(BUCKETS, key);
      case PARQUET -> "CLUSTERED BY (%s) INTO %d BUCKETS".formatted(key, BUCKETS);
      case DELTA -> "";
    };
  }

  /** Table properties under which a row-level change does not rewrite whole files. */
  Map<String, String> rowLevelProperties() {
    return switch (this) {
      case LANCE, PARQUET -> Map.of();
      case ICEBERG ->
          Map.of(
              "write.delete.mode", "merge-on-read",
              "write.update.mode", "merge-on-read",
              "write.merge.mode", "merge-on-read");
      case DELTA -> Map.of("delta.enableDeletionVectors", "true");
    };
  }
}
