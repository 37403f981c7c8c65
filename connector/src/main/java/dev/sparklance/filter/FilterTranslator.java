package dev.sparklance.filter;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.table.ColumnNames;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Translates Spark's predicates into Lance filters. Negation is pushed down to the leaves, so a
 * leaf need only be true for the right rows, and Lance's handling of NULL under NOT never matters.
 */
public final class FilterTranslator {
  private static final Map<String, String> OPPOSITE =
      Map.of("=", "<>", "<>", "=", "<", ">=", ">=", "<", ">", "<=", "<=", ">");
  private static final Map<String, String> MIRRORED =
      Map.of("=", "=", "<>", "<>", "<=>", "<=>", "<", ">", ">", "<", "<=", ">=", ">=", "<=");

  /** From this size on, it matters that Spark checks a bound on narrow rows faster than Lance. */
  private static final long LARGE_TABLE_ROWS = 250_000;

  private final Snapshot snapshot;
  private final TableSchema schema;
  private final SparkTypes sparkTypes;
  private final boolean truncatesNanos;
  private final boolean supported;

  public FilterTranslator(Snapshot snapshot, Options options) {
    this.snapshot = snapshot;
    schema = snapshot.schema();
    sparkTypes = SparkTypes.of(options);
    truncatesNanos = options.get(Settings.NANOS).equals("truncate");
    supported = options.get(Settings.PUSHDOWN) && snapshot.capabilities().canFilter();
  }

  /** The filter for a predicate, or nothing if Spark must evaluate it alone. */
  public Optional<LanceFilter> translate(Predicate predicate) {
    return translate(predicate, false, 0)
        .filter(
            filter ->
                supported
                    && filter.terms() <= LanceFilter.MAX_TERMS
                    && filter.depth() <= LanceFilter.MAX_DEPTH)
        .map(filter -> boundedColumn(predicate).map(filter::asBoundOn).orElse(filter));
  }

  /** Spark keeps such a predicate too, which leaves each task free to choose who applies it. */
  private Optional<String> boundedColumn(Predicate predicate) {
    boolean bound =
        Set.of("<", "<=", ">", ">=").contains(predicate.name())
            && snapshot.countRows() >= LARGE_TABLE_ROWS;
    return bound ? column(predicate.references()[0]).map(column -> column.name) : Optional.empty();
  }

  /** Whether Lance compares and sorts a column's values as Spark does. */
  public boolean isOrdered(List<String> path) {
    return supported
        && column(path).filter(column -> !(column instanceof FloatColumnFilter)).isPresent();
  }

  private Optional<LanceFilter> translate(Expression expression, boolean negated, int depth) {
    if (!(expression instanceof Predicate predicate) || depth > LanceFilter.MAX_DEPTH) {
      return Optional.empty();
    }
    Expression[] operands = predicate.children();
    return switch (predicate.name()) {
      case "NOT" -> translate(operands[0], !negated, depth);
      case "AND", "OR" -> junction(predicate, negated, depth);
      case "IS_NULL" -> column(operands[0]).map(column -> column.isNull(negated));
      case "IS_NOT_NULL" -> column(operands[0]).map(column -> column.isNull(!negated));
      case "IN" -> column(operands[0]).flatMap(column -> in(column, operands, negated));
      case "=", "<>", "<=>", "<", "<=", ">", ">=" -> {
        if (operands[0] instanceof NamedReference left
            && operands[1] instanceof NamedReference right) {
          yield compareColumns(left, predicate.name(), right, negated);
        }
        yield operands[0] instanceof Literal<?>
            ? compare(
                operands[1], MIRRORED.getOrDefault(predicate.name(), ""), operands[0], negated)
            : compare(operands[0], predicate.name(), operands[1], negated);
      }
      case "STARTS_WITH", "ENDS_WITH", "CONTAINS" ->
          column(operands[0])
              .filter(StringColumnFilter.class::isInstance)
              .flatMap(
                  column ->
                      value(column, operands[1])
                          .map(
                              text ->
                                  ((StringColumnFilter) column)
                                      .search(predicate.name(), text.toString(), negated)));
      default -> Optional.empty();
    };
  }

  private Optional<LanceFilter> junction(Predicate predicate, boolean negated, int depth) {
    List<LanceFilter> parts = new ArrayList<>();
    boolean whole = true;
    Deque<Expression> pending = new ArrayDeque<>(List.of(predicate));
    while (!pending.isEmpty()) {
      Expression next = pending.pop();
      if (next instanceof Predicate same && same.name().equals(predicate.name())) {
        pending.push(same.children()[1]);
        pending.push(same.children()[0]);
      } else {
        Optional<LanceFilter> part = translate(next, negated, depth + 1);
        part.ifPresent(parts::add);
        whole &= part.isPresent();
      }
    }
    if (predicate.name().equals("OR") != negated) {
      return whole ? Optional.of(LanceFilter.anyOf(parts)) : Optional.empty();
    }
    if (parts.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(whole ? LanceFilter.allOf(parts) : LanceFilter.allOf(parts).inexact());
  }

  private Optional<LanceFilter> compare(
      Expression left, String operator, Expression right, boolean negated) {
    return column(left)
        .flatMap(
            column ->
                value(column, right)
                    .map(
                        value -> {
                          if (!operator.equals("<=>")) {
                            return column.compare(
                                negated ? OPPOSITE.getOrDefault(operator, "") : operator, value);
                          }
                          return negated
                              ? LanceFilter.anyOf(
                                  List.of(column.isNull(false), column.compare("<>", value)))
                              : column.compare("=", value);
                        }));
  }

  /** Two columns of numbers or times, if they are stored alike. */
  private Optional<LanceFilter> compareColumns(
      NamedReference left, String operator, NamedReference right, boolean negated) {
    Optional<ArrowType> type = schema.find(List.of(left.fieldNames())).map(Field::getType);
    if (!OPPOSITE.containsKey(operator)
        || truncatesNanos
        || left.equals(right)
        || !type.equals(schema.find(List.of(right.fieldNames())).map(Field::getType))) {
      return Optional.empty();
    }
    return column(left)
        .filter(CountedColumnFilter.class::isInstance)
        .flatMap(
            one ->
                column(right)
                    .map(
                        other ->
                            one.is(
                                negated ? OPPOSITE.getOrDefault(operator, "") : operator,
                                other.name)));
  }

  private static Optional<LanceFilter> in(
      ColumnFilter column, Expression[] operands, boolean negated) {
    List<Object> values = new ArrayList<>();
    for (Expression operand : Arrays.asList(operands).subList(1, operands.length)) {
      if (operand instanceof Literal<?> literal && literal.value() == null) {
        if (negated) {
          return Optional.of(column.never());
        }
      } else if (value(column, operand).map(values::add).isEmpty()) {
        return Optional.empty();
      }
    }
    if (values.isEmpty()) {
      // Whether NULL NOT IN () holds depends on a setting of Spark's.
      return negated ? Optional.empty() : Optional.of(column.never());
    }
    return column.in(values, negated);
  }

  private static Optional<Object> value(ColumnFilter column, Expression expression) {
    if (!(expression instanceof Literal<?> literal) || !literal.dataType().equals(column.type())) {
      return Optional.empty();
    }
    return Optional.<Object>ofNullable(literal.value())
        .filter(value -> !(value instanceof UTF8String text) || text.isValid());
  }

  private Optional<ColumnFilter> column(Expression expression) {
    return expression instanceof NamedReference reference
        ? column(List.of(reference.fieldNames()))
        : Optional.empty();
  }

  private Optional<ColumnFilter> column(List<String> path) {
    if (!path.stream().allMatch(ColumnNames::isAddressable) || !schema.showsNullParents(path)) {
      return Optional.empty();
    }
    return schema
        .find(path)
        .flatMap(
            field ->
                ColumnFilter.of(
                    ColumnNames.quote(path), field, sparkTypes.type(field), truncatesNanos));
  }
}
