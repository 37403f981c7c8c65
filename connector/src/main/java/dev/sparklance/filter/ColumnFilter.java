package dev.sparklance.filter;

import dev.sparklance.schema.Fields;
import dev.sparklance.schema.Widths;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;

/** Spells the conditions on one column so that Lance agrees with Spark. */
abstract class ColumnFilter {
  /** The column as a filter names it. */
  final String name;

  private final DataType type;

  ColumnFilter(String name, DataType type) {
    this.name = name;
    this.type = type;
  }

  /** Nothing for the types that Lance cannot be trusted with, and for those we present as text. */
  static Optional<ColumnFilter> of(
      String name, Field field, DataType type, boolean truncatesNanos) {
    if (field.getDictionary() != null
        || Fields.isBlob(field)
        || Fields.isJson(field)
        || field.getMetadata().containsKey(Fields.SPARK_TYPE)) {
      return Optional.empty();
    }
    ArrowType stored = field.getType();
    return switch (stored.getTypeID()) {
      case Utf8, LargeUtf8 -> Optional.of(new StringColumnFilter(name));
      case Bool -> Optional.of(new PlainColumnFilter(name, type, Object::toString));
      case Binary, LargeBinary ->
          Optional.of(
              new PlainColumnFilter(name, type, value -> PlainColumnFilter.binary((byte[]) value)));
      case FloatingPoint ->
          Widths.scalar(stored) == 2
              ? Optional.empty()
              : Optional.of(new FloatColumnFilter(name, type));
      default ->
          type instanceof StringType
              ? Optional.empty()
              : CountedColumnFilter.of(name, stored, type, truncatesNanos);
    };
  }

  /** The type that Spark's literals must have. */
  final DataType type() {
    return type;
  }

  /** One of =, &lt;&gt;, &lt;, &lt;=, &gt; and &gt;=, against a value that is not null. */
  abstract LanceFilter compare(String operator, Object value);

  abstract Optional<LanceFilter> in(List<Object> values, boolean negated);

  final LanceFilter isNull(boolean negated) {
    return LanceFilter.of(name + (negated ? " IS NOT NULL" : " IS NULL"));
  }

  final LanceFilter never() {
    return LanceFilter.of("false");
  }

  final LanceFilter is(String operator, String literal) {
    return LanceFilter.of(name + " " + operator + " " + literal);
  }

  /** Without the guard, Lance merges two lists into one that lets NULL through. */
  final LanceFilter inList(List<String> literals, boolean negated) {
    if (literals.isEmpty()) {
      return negated ? isNull(true) : never();
    }
    String sql =
        "(%s IS NOT NULL AND %s %s (%s))"
            .formatted(name, name, negated ? "NOT IN" : "IN", String.join(", ", literals));
    return new LanceFilter(sql, true, literals.size(), 2);
  }
}
