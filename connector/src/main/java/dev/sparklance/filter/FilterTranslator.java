package dev.sparklance.filter;

import dev.sparklance.filter.sql.ColumnSql;
import dev.sparklance.filter.sql.LanceSql;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.TableMetadata;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Translates Spark's predicates into the filters that Lance can be trusted with. Negation is pushed
 * down to the leaves, so Lance's handling of NULL under NOT never matters.
 */
public final class FilterTranslator {
  /**
   * A filter that keeps every row which a predicate does.
   *
   * @param complete whether it keeps no others
   */
  public record Translation(Filter filter, boolean complete) {
    private Translation(Filter filter) {
      this(filter, true);
    }
  }

  private record Tested(FilterColumn column, Field field, ColumnSql sql) {}

  private final TableSchema schema;
  private final SparkTypes sparkTypes;
  private final boolean truncatesNanos;
  private final boolean supported;

  public FilterTranslator(TableMetadata table, Options options) {
    schema = table.schema();
    sparkTypes = SparkTypes.of(options);
    truncatesNanos = options.get(Settings.NANOS).equals("truncate");
    supported = options.get(Settings.PUSHDOWN) && table.capabilities().canFilter();
  }

  /** Nothing if Spark must evaluate the predicate alone. */
  public Optional<Translation> translate(Predicate predicate) {
    return supported
        ? translate(predicate, false, 0).filter(found -> LanceSql.fits(found.filter(), schema))
        : Optional.empty();
  }

  /** A filter that keeps at least the rows which pass all these predicates. */
  public Filter narrowing(List<Predicate> predicates) {
    return Filter.allOf(
        predicates.stream()
            .flatMap(each -> translate(each).stream())
            .map(Translation::filter)
            .toList());
  }

  /**
   * A filter that keeps at least the rows which pass a predicate, and may be too long for Lance.
   */
  public Filter forSkipping(Predicate predicate) {
    return translate(predicate, false, 0)
        .filter(unused -> supported)
        .map(Translation::filter)
        .orElse(Filter.all());
  }

  /** Whether the filter for a predicate keeps just the rows that pass it. */
  public boolean isComplete(Predicate predicate) {
    return translate(predicate).filter(Translation::complete).isPresent();
  }

  /** A top-level column that a join's keys can filter. */
  public Optional<FilterColumn> keyColumn(String name) {
    return column(List.of(name))
        .filter(tested -> tested.sql().takesList(false))
        .map(Tested::column)
        .filter(column -> KeySet.takes(column.type()));
  }

  /** Whether Lance compares and sorts a column's values as Spark does. */
  public boolean isOrdered(List<String> path) {
    return supported && column(path).filter(tested -> tested.sql().isOrdered()).isPresent();
  }

  private Optional<Translation> translate(Expression expression, boolean negated, int depth) {
    if (!(expression instanceof Predicate predicate) || depth > LanceSql.MAX_DEPTH) {
      return Optional.empty();
    }
    Expression[] operands = predicate.children();
    return switch (predicate.name()) {
      case "NOT" -> translate(operands[0], !negated, depth);
      case "AND", "OR" -> junction(predicate, negated, depth);
      case "IN" -> column(operands[0]).flatMap(tested -> in(tested, operands, negated));
      default -> leaf(predicate.name(), operands, negated).map(Translation::new);
    };
  }

  private Optional<Filter> leaf(String name, Expression[] operands, boolean negated) {
    return switch (name) {
      case "IS_NULL" ->
          column(operands[0]).map(tested -> new Filter.IsNull(tested.column(), negated));
      case "IS_NOT_NULL" -> leaf("IS_NULL", operands, !negated);
      case "STARTS_WITH", "ENDS_WITH", "CONTAINS" ->
          column(operands[0])
              .flatMap(
                  tested ->
                      value(tested, operands[1])
                          .filter(UTF8String.class::isInstance)
                          .map(
                              text ->
                                  new Filter.TextMatch(
                                      tested.column(),
                                      Filter.TextMatch.Kind.valueOf(name),
                                      (UTF8String) text,
                                      negated)));
      case "<=>" ->
          compare(operands[0], negated ? Operator.NOT_EQUAL : Operator.EQUAL, operands[1])
              .map(
                  test ->
                      negated
                          ? Filter.anyOf(List.of(new Filter.IsNull(test.column(), false), test))
                          : test);
      default ->
          Operator.of(name)
              .map(operator -> negated ? operator.negated() : operator)
              .flatMap(
                  operator ->
                      compareColumns(operands[0], operator, operands[1])
                          .or(() -> compare(operands[0], operator, operands[1])));
    };
  }

  private Optional<Translation> junction(Predicate predicate, boolean negated, int depth) {
    List<Translation> parts = new ArrayList<>();
    boolean whole = true;
    Deque<Expression> pending = new ArrayDeque<>(List.of(predicate));
    while (!pending.isEmpty()) {
      Expression next = pending.pop();
      if (next instanceof Predicate same && same.name().equals(predicate.name())) {
        pending.push(same.children()[1]);
        pending.push(same.children()[0]);
      } else {
        Optional<Translation> part = translate(next, negated, depth + 1);
        part.ifPresent(parts::add);
        whole &= part.isPresent();
      }
    }
    List<Filter> filters = parts.stream().map(Translation::filter).toList();
    boolean complete = whole && parts.stream().allMatch(Translation::complete);
    if (predicate.name().equals("OR") != negated) {
      return whole
          ? Optional.of(new Translation(Filter.anyOf(filters), complete))
          : Optional.empty();
    }
    return parts.isEmpty()
        ? Optional.empty()
        : Optional.of(new Translation(Filter.allOf(filters), complete));
  }

  private Optional<Filter.Comparison> compare(
      Expression left, Operator operator, Expression right) {
    if (left instanceof Literal<?> && right instanceof NamedReference) {
      return compare(right, operator.mirrored(), left);
    }
    return column(left)
        .flatMap(
            tested ->
                value(tested, right)
                    .map(value -> new Filter.Comparison(tested.column(), operator, value)));
  }

  /** Two columns of numbers or times, if they are stored alike. */
  private Optional<Filter> compareColumns(Expression left, Operator operator, Expression right) {
    return column(left)
        .filter(one -> one.sql().comparesWithColumns() && !truncatesNanos)
        .flatMap(
            one ->
                column(right)
                    .filter(
                        other ->
                            !other.column().equals(one.column())
                                && other.field().getType().equals(one.field().getType()))
                    .map(
                        other ->
                            new Filter.ColumnComparison(one.column(), operator, other.column())));
  }

  private static Optional<Translation> in(Tested tested, Expression[] operands, boolean negated) {
    List<Object> values = new ArrayList<>();
    for (Expression operand : Arrays.asList(operands).subList(1, operands.length)) {
      if (operand instanceof Literal<?> literal && literal.value() == null) {
        if (negated) {
          return Optional.of(new Translation(Filter.none()));
        }
      } else if (value(tested, operand).map(values::add).isEmpty()) {
        return Optional.empty();
      }
    }
    if (values.isEmpty()) {
      // Whether NULL NOT IN () holds depends on a setting of Spark's.
      return negated ? Optional.empty() : Optional.of(new Translation(Filter.none()));
    }
    // For floats, Spark's long lists tell the zeros apart and its short ones do not, so it has the
    // last word.
    return Optional.of(
            new Translation(
                Filter.In.of(tested.column(), values, negated), tested.sql().isOrdered()))
        .filter(unused -> tested.sql().takesList(negated));
  }

  private static Optional<Object> value(Tested tested, Expression expression) {
    if (!(expression instanceof Literal<?> literal)
        || !literal.dataType().equals(tested.column().type())) {
      return Optional.empty();
    }
    return Optional.<Object>ofNullable(literal.value())
        .filter(value -> !(value instanceof UTF8String text) || text.isValid());
  }

  /** Whether a filter for Lance can test the field at a path. */
  boolean canName(List<String> path) {
    return supported
        && path.stream().allMatch(ColumnNames::isAddressable)
        && schema.showsNullParents(path);
  }

  private Optional<Tested> column(Expression expression) {
    return expression instanceof NamedReference reference
        ? column(List.of(reference.fieldNames()))
        : Optional.empty();
  }

  private Optional<Tested> column(List<String> path) {
    if (!canName(path)) {
      return Optional.empty();
    }
    return schema
        .find(path)
        .flatMap(
            field -> {
              FilterColumn column =
                  new FilterColumn(Fields.id(field), path, sparkTypes.type(field), truncatesNanos);
              return ColumnSql.of(ColumnNames.quote(path), field, column)
                  .map(sql -> new Tested(column, field, sql));
            });
  }
}
