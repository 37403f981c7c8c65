package dev.sparklance.write;

import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.error.Refusal;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.spark.RowExpressions;
import dev.sparklance.spark.Scala;
import dev.sparklance.storage.TableRef;
import dev.sparklance.write.column.BlobUris;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Fits rows to a table by name, with the casts of an INSERT, where Spark leaves that to us.
 *
 * @param target the schema of the rows that result
 */
public record Reshaping(StructType target, List<Expression> columns) implements Serializable {
  /** Nothing if the rows fit as they are. A column that they lack is NULL. */
  public static @Nullable Reshaping of(TableRef table, StructType source, StructType target) {
    return DataType.equalsIgnoreNullability(source, target)
        ? null
        : new Reshaping(target, plan(table, source, target, rows -> rows));
  }

  /**
   * For new rows of a table, which get its DEFAULTs and are held to its CHAR and VARCHAR lengths.
   */
  static @Nullable Reshaping toTable(
      FileSpec files, StructType source, UnaryOperator<Dataset<Row>> convert) {
    StructType declared = declared(files);
    StructType target =
        CharVarcharUtils.replaceCharVarcharWithStringInSchema(declared).asNullable();
    if (DataType.equalsIgnoreNullability(source, declared)) {
      return null;
    }
    List<Expression> values =
        plan(files.table(), source, target, rows -> withDefaults(convert.apply(rows), target));
    return new Reshaping(
        target,
        IntStream.range(0, values.size())
            .mapToObj(
                i ->
                    CharVarcharUtils.stringLengthCheck(
                        values.get(i), declared.fields()[i].dataType()))
            .toList());
  }

  /** The table's columns, with text for the blobs that come as URIs. */
  static StructType declared(FileSpec files) {
    return new StructType(
        Arrays.stream(SparkTypes.of(files.options()).schema(files.schema()).fields())
            .map(
                field ->
                    BlobUris.names(files.options(), field.name())
                        ? new StructField(
                            field.name(), DataTypes.StringType, field.nullable(), field.metadata())
                        : field)
            .toArray(StructField[]::new));
  }

  private static Dataset<Row> withDefaults(Dataset<Row> rows, StructType target) {
    Dataset<Row> all = rows;
    for (StructField column : target.fields()) {
      boolean given =
          Arrays.stream(rows.columns())
              .anyMatch(name -> (Boolean) SQLConf.get().resolver().apply(name, column.name()));
      if (!given && column.getCurrentDefaultValue().isDefined()) {
        all =
            all.withColumn(
                column.name(),
                functions.expr(column.getCurrentDefaultValue().get()).cast(column.dataType()));
      }
    }
    return all;
  }

  private static List<Expression> plan(
      TableRef table, StructType source, StructType target, UnaryOperator<Dataset<Row>> prepare) {
    try {
      return RowExpressions.of(source, rows -> prepare.apply(rows).to(target.asNullable())).stream()
          .map(column -> RowExpressions.bind(column, source))
          .toList();
    } catch (Exception e) {
      // Spark throws a checked AnalysisException without declaring it.
      throw Refusal.schemaMismatch(
          table,
          "rows of (%s) cannot be taken as (%s). %s"
              .formatted(source.toDDL(), target.toDDL(), e.getMessage()));
    }
  }

  public UnaryOperator<InternalRow> compile() {
    return UnsafeProjection.create(Scala.seq(columns))::apply;
  }
}
