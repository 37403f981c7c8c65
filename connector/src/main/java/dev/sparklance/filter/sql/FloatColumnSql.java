package dev.sparklance.filter.sql;

import dev.sparklance.filter.Operator;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.FloatType;

/** Floats. For Spark the two zeros are equal and every NaN is highest; for Lance neither holds. */
final class FloatColumnSql extends ColumnSql {
  private final DataType type;

  FloatColumnSql(String name, DataType type) {
    super(name);
    this.type = type;
  }

  @Override
  public boolean isOrdered() {
    return false;
  }

  @Override
  SqlText compare(Operator operator, Object boxed) {
    double value = ((Number) boxed).doubleValue();
    SqlText nan = SqlText.of("isnan(" + name + ")");
    SqlText number = SqlText.of("NOT isnan(" + name + ")");
    if (Double.isNaN(value)) {
      return switch (operator) {
        case EQUAL, AT_LEAST -> nan;
        case NOT_EQUAL, LESS -> number;
        case AT_MOST -> isNull(true);
        default -> never();
      };
    }
    String low = literal(value == 0 ? -0.0 : value);
    String high = literal(value == 0 ? 0.0 : value);
    return switch (operator) {
      case EQUAL -> value == 0 ? inList(List.of(low, high), false) : is(Operator.EQUAL, low);
      case NOT_EQUAL ->
          SqlText.anyOf(List.of(is(Operator.LESS, low), is(Operator.GREATER, high), nan));
      case LESS -> SqlText.allOf(List.of(is(Operator.LESS, low), number));
      case AT_MOST -> SqlText.allOf(List.of(is(Operator.AT_MOST, high), number));
      case GREATER -> SqlText.anyOf(List.of(is(Operator.GREATER, high), nan));
      default -> SqlText.anyOf(List.of(is(Operator.AT_LEAST, low), nan));
    };
  }

  @Override
  public boolean takesList(boolean negated) {
    return !negated;
  }

  @Override
  SqlText in(List<Object> values, boolean negated) {
    return SqlText.anyOf(values.stream().map(value -> compare(Operator.EQUAL, value)).toList());
  }

  private String literal(double value) {
    return type instanceof FloatType
        ? "CAST('" + (float) value + "' AS FLOAT)"
        : "CAST('" + value + "' AS DOUBLE)";
  }
}
