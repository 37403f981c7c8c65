package dev.sparklance.layout;

import dev.sparklance.spark.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * A transform of a column of one type, as a function that Spark can call and compare. A bucket
 * takes the number of buckets first.
 */
public record PartitionFunction(PartitionField.Kind kind, DataType type)
    implements ScalarFunction<Object> {

  /** A partition's value for each row. */
  public static Expression call(PartitionField field, Expression column) {
    return switch (field.kind()) {
      case IDENTITY -> column;
      case BUCKET ->
          call(
              field.kind(),
              column.dataType(),
              List.of(Literal.create(field.buckets(), DataTypes.IntegerType), column));
      default -> call(field.kind(), column.dataType(), List.of(column));
    };
  }

  private static Expression call(
      PartitionField.Kind kind, DataType type, List<Expression> arguments) {
    return new ApplyFunctionExpression(new PartitionFunction(kind, type), Scala.seq(arguments));
  }

  @Override
  public @Nullable Object produceResult(InternalRow input) {
    int last = input.numFields() - 1;
    return new PartitionField(kind, List.of(), last > 0 ? input.getInt(0) : 0)
        .apply(input.isNullAt(last) ? null : input.get(last, type));
  }

  @Override
  public DataType[] inputTypes() {
    return kind == PartitionField.Kind.BUCKET
        ? new DataType[] {DataTypes.IntegerType, type}
        : new DataType[] {type};
  }

  @Override
  public DataType resultType() {
    return new PartitionField(kind, List.of(), 0).resultType(type);
  }

  @Override
  public String name() {
    return kind.toString();
  }

  /**
   * Spark joins two tables without a shuffle if this is the same. An INT and a BIGINT hash
   * differently.
   */
  @Override
  public String canonicalName() {
    return "lance.%s(%s)".formatted(kind, type.catalogString());
  }
}
