package dev.sparklance.benchmarks.tpch;

import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Iterator;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.encoders.RowEncoder;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;

/** TPC-H's tables at scale 1, with money and quantities as DECIMAL. */
public final class TpchData {
  public static final List<String> TABLES =
      TpchTable.getTables().stream().map(TpchTable::getTableName).toList();

  private static final double SCALE = 1;
  private static final DecimalType DECIMAL = DataTypes.createDecimalType(15, 2);

  private TpchData() {}

  public static Dataset<Row> generate(SparkSession spark, String table) {
    // The generator repeats these two in every part.
    int parts = table.matches("nation|region") ? 1 : spark.sparkContext().defaultParallelism();
    StructType schema = new StructType();
    for (TpchColumn<?> column : TpchTable.getTable(table).getColumns()) {
      schema = schema.add(column.getColumnName(), type(column));
    }
    FlatMapFunction<Long, Row> rowsOfPart =
        part -> rows(TpchTable.getTable(table), part.intValue() + 1, parts);
    return spark
        .range(0, parts, 1, parts)
        .flatMap(rowsOfPart, RowEncoder.encoderFor(schema, /* lenient= */ true));
  }

  private static <E extends TpchEntity> Iterator<Row> rows(
      TpchTable<E> table, int part, int parts) {
    return StreamSupport.stream(table.createGenerator(SCALE, part, parts).spliterator(), false)
        .map(
            row ->
                RowFactory.create(
                    table.getColumns().stream().map(column -> value(column, row)).toArray()))
        .iterator();
  }

  private static DataType type(TpchColumn<?> column) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> DataTypes.LongType;
      case INTEGER -> DataTypes.IntegerType;
      case DATE -> DataTypes.DateType;
      case DOUBLE -> DECIMAL;
      case VARCHAR -> DataTypes.StringType;
    };
  }

  private static <E extends TpchEntity> Object value(TpchColumn<E> column, E row) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> (Object) column.getIdentifier(row);
      case INTEGER -> (Object) column.getInteger(row);
      case DATE -> LocalDate.ofEpochDay(column.getDate(row));
      case DOUBLE -> BigDecimal.valueOf(Math.round(column.getDouble(row) * 100), DECIMAL.scale());
      case VARCHAR -> column.getString(row);
    };
  }
}
