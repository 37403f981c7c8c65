package dev.sparklance.benchmarks;

import dev.sparklance.benchmarks.tpcds.TpcdsData;
import dev.sparklance.benchmarks.tpch.TpchData;
import dev.sparklance.examples.Lineitem;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;

/** The data that tables are made from. It is held in memory, so that a write times the write. */
enum Source {
  LINEITEM,
  LINEITEM_SAMPLE,
  /** In Lance, with the stable row ids that a table with blobs has by default. */
  STABLE_LINEITEM,
  VECTORS,
  BLOBS,
  KEYED,
  TEXT,
  NESTED,
  WIDE,
  /** Partitioned by day. */
  EVENTS,

  /** Two tables, bucketed by the key that joins them in each format that has buckets. */
  BUCKETED,

  /** All eight tables. */
  TPCH,
  /** The same, with orders and parts in the buckets of their line items and supplies. */
  TPCH_BUCKETED,
  /** All 24 tables, with the facts partitioned by date. */
  TPCDS;

  private static final Map<String, String> TPCH_BUCKET_KEYS =
      Map.of(
          "_lineitem",
          "l_orderkey",
          "_orders",
          "o_orderkey",
          "_part",
          "p_partkey",
          "_partsupp",
          "ps_partkey");

  static final double LINEITEM_SCALE = 0.5;

  String view() {
    return "source_" + name().toLowerCase(Locale.ROOT);
  }

  /**
   * The name of the table that the rows which only read it share. TPC-DS's have just their parts'
   * names.
   */
  String sharedName() {
    return this == TPCDS ? "" : name().toLowerCase(Locale.ROOT);
  }

  /** What follows the name of the view, and of a table made from it, for each of its tables. */
  List<String> parts() {
    return switch (this) {
      case TPCDS -> TpcdsData.TABLES;
      case TPCH, TPCH_BUCKETED -> TpchData.TABLES.stream().map(table -> "_" + table).toList();
      case BUCKETED -> List.of("_users", "_visits");
      default -> List.of("");
    };
  }

  /** Generates the data as {@link #view}, unless that has been done. */
  void load(SparkSession spark, String root) {
    // Iceberg joins buckets without a shuffle only if it is told to, which would slow its other
    // scans.
    spark
        .conf()
        .set(
            "spark.sql.iceberg.planning.preserve-data-grouping",
            this == BUCKETED || this == TPCH_BUCKETED);

    for (String part : parts()) {
      if (spark.catalog().tableExists(view() + part)) {
        continue;
      }
      Dataset<Row> rows = generate(spark, part);
      if (Set.of(TPCH, TPCH_BUCKETED, TPCDS).contains(this)) {
        // No write of it is timed, and its queries need the heap.
        rows.write().mode(SaveMode.Ignore).parquet(root + "/" + view() + part);
        rows = spark.read().parquet(root + "/" + view() + part);
      } else if (!Set.of(BLOBS, KEYED, EVENTS, BUCKETED).contains(this)) {
        // Those would crowd the heap, and are made as quickly as they would be copied.
        rows.cache().count();
      }
      rows.createOrReplaceTempView(view() + part);
    }
  }

  void unload(SparkSession spark) {
    parts().forEach(part -> spark.catalog().dropTempView(view() + part));
  }

  /** The clause that lays a format's table out. */
  String layout(Format format, String part) {
    return switch (this) {
      case EVENTS -> "PARTITIONED BY (day)";
      case TPCDS -> TpcdsData.dateOf(part).map("PARTITIONED BY (%s)"::formatted).orElse("");
      default -> bucketKey(part).map(format::buckets).orElse("");
    };
  }

  /**
   * The clause that gives every format one file for each date, where Parquet and Delta would get
   * one from each task.
   */
  String distribution(String part) {
    return TpcdsData.dateOf(part).map(date -> "DISTRIBUTE BY " + date).orElse("");
  }

  private Optional<String> bucketKey(String part) {
    return this == BUCKETED
        ? Optional.of("id")
        : Optional.ofNullable(this == TPCH_BUCKETED ? TPCH_BUCKET_KEYS.get(part) : null);
  }

  /** Lance's table properties, which mostly declare the types that Spark has no name for. */
  Map<String, String> lanceProperties() {
    return switch (this) {
      case STABLE_LINEITEM -> Map.of("enable_stable_row_ids", "true");
      case BLOBS -> Map.of("payload.lance.type", "blob");
      case VECTORS -> Map.of("embedding.lance.type", "vector(" + Generators.DIMENSION + ")");
      default -> Map.of();
    };
  }

  private Dataset<Row> generate(SparkSession spark, String part) {
    return switch (this) {
      case LINEITEM, STABLE_LINEITEM -> Lineitem.generate(spark, LINEITEM_SCALE);
      case LINEITEM_SAMPLE -> Lineitem.generate(spark, LINEITEM_SCALE / 5);
      case VECTORS -> Generators.vectors(spark);
      case BLOBS -> Generators.blobs(spark);
      case KEYED -> Generators.customers(spark);
      case EVENTS -> Events.generate(spark, Events.DAYS);
      case BUCKETED -> Generators.bucketed(spark, part.equals("_users") ? 1 : 4);
      case TEXT -> Generators.documents(spark);
      case NESTED -> Generators.orders(Lineitem.generate(spark, LINEITEM_SCALE / 2));
      case WIDE -> Generators.features(spark);
      case TPCDS -> TpcdsData.generate(spark, part);
      case TPCH, TPCH_BUCKETED -> TpchData.generate(spark, part.substring(1));
    };
  }
}
