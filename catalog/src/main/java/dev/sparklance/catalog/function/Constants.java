package dev.sparklance.catalog.function;

import dev.sparklance.error.Refusal;
import dev.sparklance.option.SearchSettings;
import dev.sparklance.search.QueryVectors;
import dev.sparklance.spark.InnerQuery;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates a table function's arguments, and spells them as the read options of the same names.
 */
final class Constants {
  private Constants() {}

  static Map<String, String> asOptions(String function, Map<String, Expression> arguments) {
    Map<String, String> options = new HashMap<>();
    arguments.forEach(
        (name, expression) -> {
          Object value = evaluate(expression);
          DataType type = expression.dataType();
          boolean vector = name.equals(SearchSettings.QUERY_VECTOR.key());
          if (value == null) {
            throw Refusal.invalidArgument(
                "%s was given NULL for '%s'. Give a value; a subquery must return a row."
                    .formatted(function, name));
          } else if (vector && QueryVectors.accepts(type)) {
            options.put(name, Arrays.deepToString(QueryVectors.of(value, type)));
          } else if (!vector
              && type instanceof ArrayType words
              && words.elementType() instanceof StringType) {
            options.put(
                name,
                Arrays.stream(((ArrayData) value).toObjectArray(words.elementType()))
                    .map(String::valueOf)
                    .collect(Collectors.joining(", ")));
          } else if (type instanceof StringType
              || (!vector && (type instanceof NumericType || type instanceof BooleanType))) {
            options.put(name, value.toString());
          } else {
            throw Refusal.invalidArgument(
                "%s cannot take %s for '%s'. Give %s."
                    .formatted(
                        function,
                        type.sql(),
                        name,
                        vector ? "an array of numbers" : "text, a number or a boolean"));
          }
        });
    return options;
  }

  /** Subqueries and Python functions can only be run as a query. */
  private static @Nullable Object evaluate(Expression expression) {
    if (expression instanceof Literal literal) {
      return literal.value();
    }
    // A written-out vector has hundreds of nodes, for each of the optimizer's rules to walk.
    if (expression instanceof CreateArray
        && !expression.exists(
            part ->
                !(part instanceof CreateArray
                    || part instanceof Literal
                    || part instanceof Cast))) {
      return expression.eval(InternalRow.empty());
    }
    LogicalPlan query =
        InnerQuery.optimize(
            new Project(
                Scala.seq(List.of(Trees.alias(expression, "value"))), new OneRowRelation()));
    if (query instanceof Project project
        && project.projectList().head() instanceof Alias alias
        && alias.child() instanceof Literal folded) {
      return folded.value();
    }
    return InnerQuery.prepare(query).executeCollect()[0].get(0, expression.dataType());
  }
}
