package dev.sparklance.benchmarks.tpcds;

import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.Column;
import io.trino.tpcds.column.ColumnType;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.StreamSupport;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** TPC-DS's tables at scale 1. */
public final class TpcdsData {
  public static final List<String> TABLES =
      Table.getBaseTables().stream()
          .filter(table -> table != Table.DBGEN_VERSION)
          .map(Table::getName)
          .toList();

  private static final double SCALE = 1;

  /** The date by which each fact table is partitioned. */
  private static final Map<String, String> DATES =
      Map.of(
          "store_sales",
          "ss_sold_date_sk",
          "store_returns",
          "sr_returned_date_sk",
          "catalog_sales",
          "cs_sold_date_sk",
          "catalog_returns",
          "cr_returned_date_sk",
          "web_sales",
          "ws_sold_date_sk",
          "web_returns",
          "wr_returned_date_sk",
          "inventory",
          "inv_date_sk");

  /** The generator's names that Spark's copy of the queries spells otherwise. */
  private static final Map<String, String> SPELLINGS =
      Map.of("c_last_review_date_sk", "c_last_review_date");

  private TpcdsData() {}

  /** Nothing for a dimension. */
  public static Optional<String> dateOf(String table) {
    return Optional.ofNullable(DATES.get(table));
  }

  public static Dataset<Row> generate(SparkSession spark, String table) {
    Column[] columns = Table.getTable(table).getColumns();
    StructType texts = new StructType();
    for (Column column : columns) {
      texts = texts.add(column.getName(), DataTypes.StringType);
    }
    int parts = spark.sparkContext().defaultParallelism();
    FlatMapFunction<Long, Row> rowsOfPart =
        part -> rows(Table.getTable(table), part.intValue() + 1, parts);
    // Spark moves a Parquet table's partition column to its end.
    Comparator<Column> dateLast =
        Comparator.comparing(column -> column.getName().equals(DATES.get(table)));
    return spark
        .range(0, parts, 1, parts)
        .flatMap(rowsOfPart, Encoders.row(texts))
        .selectExpr(
            Arrays.stream(columns).sorted(dateLast).map(TpcdsData::typed).toArray(String[]::new));
  }

  private static Iterator<Row> rows(Table table, int part, int parts) {
    Session session =
        Session.getDefaultSession()
            .withScale(SCALE)
            .withTable(table)
            .withParallelism(parts)
            .withChunkNumber(part);
    return StreamSupport.stream(Results.constructResults(table, session).spliterator(), false)
        .map(rowAndChildren -> RowFactory.create(rowAndChildren.get(0).toArray()))
        .iterator();
  }

  private static String typed(Column column) {
    ColumnType type = column.getType();
    String sqlType =
        switch (type.getBase()) {
          case IDENTIFIER, INTEGER -> "INT";
          case DATE -> "DATE";
          case DECIMAL ->
              "DECIMAL(%d, %d)"
                  .formatted(type.getPrecision().orElseThrow(), type.getScale().orElseThrow());
          case CHAR, VARCHAR, TIME -> "STRING";
        };
    return "CAST(%s AS %s) AS %s"
        .formatted(
            column.getName(), sqlType, SPELLINGS.getOrDefault(column.getName(), column.getName()));
  }
}
