package dev.sparklance.layout;

import dev.sparklance.schema.TableSchema;
import dev.sparklance.schema.Ticks;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Reads a layout's columns from rows, as the values that the table has or will have. For one
 * thread.
 */
public final class LayoutValues {

  private final List<PartitionField> partitioning;
  private final List<Function<InternalRow, @Nullable Object>> sources;
  private final @Nullable Object[] values;
  private PartitionKey last = PartitionKey.NONE;

  /** {@code rows} has the types of the values for each of the schema's fields, in order. */
  public LayoutValues(Layout layout, TableSchema schema, StructType rows) {
    partitioning = layout.partitioning();
    sources = partitioning.stream().map(field -> reader(schema, rows, field.column())).toList();
    values = new Object[partitioning.size()];
  }

  /** The same object for each row in a run of one partition. It outlives the row. */
  public PartitionKey keyOf(InternalRow row) {
    boolean same = last.values().length == values.length;
    for (int i = 0; i < values.length; i++) {
      values[i] = partitioning.get(i).apply(sources.get(i).apply(row));
      same = same && Objects.deepEquals(values[i], last.values()[i]);
    }
    if (!same) {

      last =
          new PartitionKey(
              Arrays.stream(values).<@Nullable Object>map(InternalRow::copyValue).toArray());
    }
    return last;
  }

  /** A column as the rows have it. */
  public static Expression given(TableSchema schema, StructType rows, List<String> path) {
    int ordinal = schema.fields().indexOf(schema.find(path.subList(0, 1)).orElseThrow());
    Expression value = new BoundReference(ordinal, rows.fields()[ordinal].dataType(), true);
    for (int length = 2; length <= path.size(); length++) {
      List<Field> members = schema.find(path.subList(0, length - 1)).orElseThrow().getChildren();
      value =
          new GetStructField(
              value,
              members.indexOf(schema.find(path.subList(0, length)).orElseThrow()),
              Option.empty());
    }
    return value;
  }

  /** Gives a column's values in the type of {@link LayoutColumns#typeOf}. */
  public static Function<InternalRow, @Nullable Object> reader(
      TableSchema schema, StructType rows, List<String> path) {
    Expression given = given(schema, rows, path);
    DataType type = LayoutColumns.typeOf(schema, path);
    ArrowType stored = schema.find(path).orElseThrow().getType();
    if (given.dataType().equals(type)
        || (given.dataType() instanceof IntegerType && type instanceof YearMonthIntervalType)) {
      return given::eval;
    } else if (given.dataType() instanceof IntegralType && Ticks.isTemporal(stored)) {
      // Rows that are only copied have the stored ticks.
      return Ticks.isSameUnit(stored, type)
          ? given::eval
          : row -> given.eval(row) instanceof Long ticks ? Ticks.toSpark(ticks, stored) : null;
    }
    // A value that does not fit is left for the column's writer to refuse.
    return new Cast(given, type, Option.apply(SQLConf.get().sessionLocalTimeZone()), EvalMode.TRY())
        ::eval;
  }
}
