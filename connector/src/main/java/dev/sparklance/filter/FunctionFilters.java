package dev.sparklance.filter;

import dev.sparklance.filter.sql.LanceSql;
import dev.sparklance.option.Options;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.spark.Conditions;
import dev.sparklance.spark.Scala;
import dev.sparklance.table.TableMetadata;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.ArrayContains;
import org.apache.spark.sql.catalyst.expressions.ArraysOverlap;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Contains;
import org.apache.spark.sql.catalyst.expressions.EndsWith;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetJsonObject;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.StartsWith;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Translates the conditions for which Spark offers a scan no predicate: those on the items of an
 * array, and on a value in a JSON column. A filter keeps at least the rows that meet its condition.
 */
public final class FunctionFilters {
  private static final int MOST_ITEMS = 500;

  /** A cast to a float or a decimal rounds by less than one and this share of the number. */
  private static final double ROUNDING = 1e-6;

  private record JsonValue(FilterColumn column, JsonPath path) {}

  private final TableSchema schema;
  private final FilterTranslator plain;

  public FunctionFilters(TableMetadata table, Options options) {
    schema = table.schema();
    plain = new FilterTranslator(table, options);
  }

  public static boolean mayApplyTo(Expression condition) {
    return condition.exists(
        part ->
            part instanceof ArrayContains
                || part instanceof ArraysOverlap
                || part instanceof GetJsonObject);
  }

  public Optional<Filter> translate(Expression condition) {
    return translate(condition, false, 0).filter(filter -> LanceSql.fits(filter, schema));
  }

  private Optional<Filter> translate(Expression condition, boolean negated, int depth) {
    if (depth > LanceSql.MAX_DEPTH) {
      return Optional.empty();
    } else if (!mayApplyTo(condition)) {
      return Conditions.toPredicate(negated ? new Not(condition) : condition)
          .flatMap(plain::translate)
          .map(FilterTranslator.Translation::filter);
    } else if (condition instanceof Not not) {
      return translate(not.child(), !negated, depth);
    } else if (condition instanceof And || condition instanceof Or) {
      List<Filter> parts =
          Scala.list(condition.children()).stream()
              .flatMap(part -> translate(part, negated, depth + 1).stream())
              .toList();
      return condition instanceof Or != negated
          ? Optional.of(parts).filter(all -> all.size() == 2).map(Filter::anyOf)
          : Optional.of(parts).filter(some -> !some.isEmpty()).map(Filter::allOf);
    } else if (condition instanceof ArrayContains contains) {
      return contains.right() instanceof Literal item
          ? hasAny(contains.left(), Stream.of(item.value()), negated)
          : Optional.empty();
    } else if (condition instanceof ArraysOverlap overlap) {
      return overlap(overlap.left(), overlap.right(), negated)
          .or(() -> overlap(overlap.right(), overlap.left(), negated));
    }
    return onJson(condition, negated);
  }

  private Optional<Filter> overlap(Expression column, Expression items, boolean negated) {
    return items instanceof Literal literal && literal.value() instanceof ArrayData array
        ? hasAny(
            column,
            Arrays.stream(array.toObjectArray(((ArrayType) literal.dataType()).elementType())),
            negated)
        : Optional.empty();
  }

  private Optional<Filter> hasAny(
      Expression array, Stream<@Nullable Object> wanted, boolean negated) {
    List<Object> items = wanted.filter(Objects::nonNull).distinct().toList();
    boolean valid =
        items.stream().allMatch(item -> !(item instanceof UTF8String text) || text.isValid());
    return column(array, field -> Fields.isList(field) && LanceSql.takesItems(Fields.item(field)))
        .filter(unused -> valid && !items.isEmpty() && items.size() <= MOST_ITEMS)
        .map(column -> new Filter.HasAny(column, items, negated));
  }

  private Optional<Filter> onJson(Expression condition, boolean negated) {
    List<Expression> operands = Scala.list(condition.children());
    if (condition instanceof BinaryComparison comparison
        && !(negated && comparison instanceof EqualNullSafe)) {
      Operator operator = Operator.of(comparison.symbol()).orElse(Operator.EQUAL);
      Operator wanted = negated ? operator.negated() : operator;
      return compare(operands.get(0), wanted, operands.get(1))
          .or(() -> compare(operands.get(1), wanted.mirrored(), operands.get(0)));
    }
    return operands.stream()
        .findFirst()
        .flatMap(this::jsonValue)
        .flatMap(
            value ->
                onText(condition, operands, negated)
                    .map(test -> new Filter.OnJson(value.column(), value.path(), test)));
  }

  private static Optional<Filter.Leaf> onText(
      Expression condition, List<Expression> operands, boolean negated) {
    if (condition instanceof IsNotNull || condition instanceof IsNull) {
      return Optional.<Filter.Leaf>of(new Filter.IsNull(Filter.OnJson.TEXT, true))
          .filter(unused -> condition instanceof IsNull == negated);
    }
    List<@Nullable Object> values =
        condition instanceof InSet set
            ? Scala.list(set.hset().toSeq())
            : operands.stream()
                .skip(1)
                .map(each -> each instanceof Literal literal ? literal.value() : null)
                .toList();
    if (values.isEmpty()
        || !values.stream().allMatch(value -> value instanceof UTF8String text && text.isValid())) {
      return Optional.empty();
    } else if (condition instanceof In || condition instanceof InSet) {
      return Optional.of(Filter.In.of(Filter.OnJson.TEXT, values, negated));
    }
    return Optional.ofNullable(
            condition instanceof StartsWith
                ? Filter.TextMatch.Kind.STARTS_WITH
                : condition instanceof EndsWith
                    ? Filter.TextMatch.Kind.ENDS_WITH
                    : condition instanceof Contains ? Filter.TextMatch.Kind.CONTAINS : null)
        .map(
            kind ->
                new Filter.TextMatch(
                    Filter.OnJson.TEXT, kind, (UTF8String) values.get(0), negated));
  }

  private Optional<Filter> compare(Expression left, Operator operator, Expression right) {
    Object literal = right instanceof Literal constant ? constant.value() : null;
    if (literal instanceof UTF8String text && text.isValid()) {
      return jsonValue(left)
          .map(
              value ->
                  new Filter.OnJson(
                      value.column(),
                      value.path(),
                      new Filter.Comparison(Filter.OnJson.TEXT, operator, text)));
    }
    double number =
        literal instanceof Decimal decimal
            ? decimal.toDouble()
            : literal instanceof Number plainNumber ? plainNumber.doubleValue() : Double.NaN;
    if (!(left instanceof Cast cast && cast.dataType() instanceof NumericType)
        || !Double.isFinite(number)
        || operator == Operator.NOT_EQUAL) {
      return Optional.empty();
    }
    double slack =
        cast.dataType() instanceof DoubleType ? Math.ulp(number) : 1 + Math.abs(number) * ROUNDING;
    List<Filter> bounds = new ArrayList<>();
    if (operator != Operator.LESS && operator != Operator.AT_MOST) {
      bounds.add(new Filter.Comparison(Filter.OnJson.NUMBER, Operator.AT_LEAST, number - slack));
    }
    if (operator != Operator.GREATER && operator != Operator.AT_LEAST) {
      bounds.add(new Filter.Comparison(Filter.OnJson.NUMBER, Operator.AT_MOST, number + slack));
    }
    return jsonValue(cast.child())
        .map(value -> new Filter.OnJson(value.column(), value.path(), Filter.allOf(bounds)));
  }

  private Optional<JsonValue> jsonValue(Expression expression) {
    return expression instanceof GetJsonObject read
            && read.dataType().equals(DataTypes.StringType)
            && read.path() instanceof Literal path
            && path.value() instanceof UTF8String text
        ? column(read.json(), Fields::isJson)
            .flatMap(
                column ->
                    JsonPath.parse(text.toString()).map(steps -> new JsonValue(column, steps)))
        : Optional.empty();
  }

  private Optional<FilterColumn> column(Expression expression, Predicate<Field> suits) {
    return pathOf(expression)
        .filter(plain::canName)
        .flatMap(
            path ->
                schema
                    .find(path)
                    .filter(suits)
                    .map(
                        field ->
                            new FilterColumn(
                                Fields.id(field), path, expression.dataType(), false)));
  }

  private static Optional<List<String>> pathOf(Expression expression) {
    if (expression instanceof GetStructField field) {
      return pathOf(field.child())
          .map(
              parent ->
                  ListUtils.union(
                      parent, List.of(field.childSchema().fields()[field.ordinal()].name())));
    }
    return expression instanceof Attribute column
        ? Optional.of(List.of(column.name()))
        : Optional.empty();
  }
}
