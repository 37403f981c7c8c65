package dev.sparklance.filter;

import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.types.DataType;

/** A column that Lance orders as Spark does, given its literals. */
class PlainColumnFilter extends ColumnFilter {
  private final Function<Object, String> literal;

  PlainColumnFilter(String name, DataType type, Function<Object, String> literal) {
    super(name, type);
    this.literal = literal;
  }

  static String binary(byte[] bytes) {
    return "X'" + HexFormat.of().formatHex(bytes) + "'";
  }

  @Override
  final LanceFilter compare(String operator, Object value) {
    return is(operator, literal.apply(value));
  }

  @Override
  final Optional<LanceFilter> in(List<Object> values, boolean negated) {
    return Optional.of(inList(values.stream().map(literal).toList(), negated));
  }
}
