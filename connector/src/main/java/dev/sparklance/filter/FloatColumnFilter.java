package dev.sparklance.filter;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.FloatType;

/** Floats. For Spark the two zeros are equal and every NaN is highest; for Lance neither holds. */
final class FloatColumnFilter extends ColumnFilter {
  FloatColumnFilter(String name, DataType type) {
    super(name, type);
  }

  @Override
  LanceFilter compare(String operator, Object boxed) {
    double value = ((Number) boxed).doubleValue();
    LanceFilter nan = LanceFilter.of("isnan(" + name + ")");
    LanceFilter number = LanceFilter.of("NOT isnan(" + name + ")");
    if (Double.isNaN(value)) {
      return switch (operator) {
        case "=", ">=" -> nan;
        case "<>", "<" -> number;
        case "<=" -> isNull(true);
        default -> never();
      };
    }
    String low = literal(value == 0 ? -0.0 : value);
    String high = literal(value == 0 ? 0.0 : value);
    return switch (operator) {
      case "=" -> value == 0 ? inList(List.of(low, high), false) : is("=", low);
      case "<>" -> LanceFilter.anyOf(List.of(is("<", low), is(">", high), nan));
      case "<" -> LanceFilter.allOf(List.of(is("<", low), number));
      case "<=" -> LanceFilter.allOf(List.of(is("<=", high), number));
      case ">" -> LanceFilter.anyOf(List.of(is(">", high), nan));
      default -> LanceFilter.anyOf(List.of(is(">=", low), nan));
    };
  }

  /**
   * Spark's own long lists tell the zeros apart and its short ones do not, so it has the last word.
   */
  @Override
  Optional<LanceFilter> in(List<Object> values, boolean negated) {
    return negated
        ? Optional.empty()
        : Optional.of(
            LanceFilter.anyOf(values.stream().map(value -> compare("=", value)).toList())
                .inexact());
  }

  private String literal(double value) {
    return type() instanceof FloatType
        ? "CAST('" + (float) value + "' AS FLOAT)"
        : "CAST('" + value + "' AS DOUBLE)";
  }
}
