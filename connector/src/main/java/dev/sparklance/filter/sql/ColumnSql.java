package dev.sparklance.filter.sql;

import dev.sparklance.filter.FilterColumn;
import dev.sparklance.filter.Operator;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.Widths;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;

/** Spells the conditions on one column so that Lance agrees with Spark. */
public abstract class ColumnSql {
  /** The column as a filter names it. */
  final String name;

  ColumnSql(String name) {
    this.name = name;
  }

  /** Nothing for the types that Lance cannot be trusted with, and for those we present as text. */
  public static Optional<ColumnSql> of(String name, Field field, FilterColumn column) {
    DataType type = column.type();
    if (field.getDictionary() != null
        || Fields.isBlob(field)
        || Fields.isJson(field)
        || field.getMetadata().containsKey(Fields.SPARK_TYPE)) {
      return Optional.empty();
    }
    ArrowType stored = field.getType();
    return switch (stored.getTypeID()) {
      case Utf8, LargeUtf8 -> Optional.of(new StringColumnSql(name));
      case Bool -> Optional.of(new PlainColumnSql(name, Object::toString));
      case Binary, LargeBinary ->
          Optional.of(new PlainColumnSql(name, value -> PlainColumnSql.binary((byte[]) value)));
      case FloatingPoint ->
          Widths.scalar(stored) == 2
              ? Optional.empty()
              : Optional.of(new FloatColumnSql(name, type));
      default ->
          type instanceof StringType
              ? Optional.empty()
              : CountedColumnSql.of(name, stored, column.truncatesNanos());
    };
  }

  /** Whether Lance also sorts the column as Spark does. */
  public boolean isOrdered() {
    return true;
  }

  /** Whether the column can be compared with another of its type. */
  public boolean comparesWithColumns() {
    return false;
  }

  /** Whether {@link #in} can be spelt. */
  public boolean takesList(boolean negated) {
    return true;
  }

  /** {@code value} is not null. */
  abstract SqlText compare(Operator operator, Object value);

  abstract SqlText in(List<Object> values, boolean negated);

  final SqlText isNull(boolean negated) {
    return isNull(name, negated);
  }

  static SqlText isNull(String name, boolean negated) {
    return SqlText.of(name + (negated ? " IS NOT NULL" : " IS NULL"));
  }

  final SqlText never() {
    return SqlText.of("false");
  }

  final SqlText is(Operator operator, String literal) {
    return SqlText.of(name + " " + operator + " " + literal);
  }

  /** Without IS NOT NULL, Lance merges two lists into one that lets NULL through. */
  final SqlText inList(List<String> literals, boolean negated) {
    if (literals.isEmpty()) {
      return negated ? isNull(true) : never();
    }
    String sql =
        "(%s IS NOT NULL AND %s %s (%s))"
            .formatted(name, name, negated ? "NOT IN" : "IN", String.join(", ", literals));
    return new SqlText(sql, literals.size(), 2);
  }
}
