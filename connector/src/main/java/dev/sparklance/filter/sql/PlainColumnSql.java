package dev.sparklance.filter.sql;

import dev.sparklance.filter.Operator;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;

/** A column that Lance orders as Spark does, given its literals. */
class PlainColumnSql extends ColumnSql {
  private final Function<Object, String> literal;

  PlainColumnSql(String name, Function<Object, String> literal) {
    super(name);
    this.literal = literal;
  }

  static String binary(byte[] bytes) {
    return "X'" + HexFormat.of().formatHex(bytes) + "'";
  }

  @Override
  final SqlText compare(Operator operator, Object value) {
    return is(operator, literal.apply(value));
  }

  @Override
  final SqlText in(List<Object> values, boolean negated) {
    return inList(values.stream().map(literal).toList(), negated);
  }
}
