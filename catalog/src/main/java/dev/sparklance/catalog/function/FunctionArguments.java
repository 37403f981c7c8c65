package dev.sparklance.catalog.function;

import dev.sparklance.LanceTable;
import dev.sparklance.catalog.procedure.TableLookup;
import dev.sparklance.engine.ref.History;
import dev.sparklance.error.Refusal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FunctionTableSubqueryArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** The arguments of one call of a table function, by name. */
final class FunctionArguments {
  private final String function;
  private final Map<String, Expression> values = new LinkedHashMap<>();

  FunctionArguments(Signature signature, List<Expression> given) {
    this.function = signature.name();
    List<String> leading = signature.positional();
    List<String> further = signature.named();
    String usage =
        "Write %s(%s), and name any of %s, as in column => 'c'."
            .formatted(function, String.join(", ", leading), further);
    for (int i = 0; i < given.size(); i++) {
      Expression value = given.get(i);
      String name;
      if (value instanceof NamedArgumentExpression named) {
        name = named.key().toLowerCase(Locale.ROOT);
        value = named.value();
      } else if (i < leading.size()) {
        name = leading.get(i);
      } else {
        throw refusal(
            "takes at most %d arguments without names. %s".formatted(leading.size(), usage));
      }
      if (!leading.contains(name) && !further.contains(name)) {
        throw refusal("has no argument '%s'. %s".formatted(name, usage));
      }
      if (value.exists(
          part ->
              part instanceof OuterReference
                  || part instanceof Attribute
                  || (part instanceof SubqueryExpression subquery && subquery.isCorrelated()))) {
        throw refusal(
            "needs a constant for '%s', not a column of another table. To search for every row of a table, use knn_join."
                .formatted(name));
      }
      if (values.put(name, value) != null) {
        throw refusal("is given '%s' twice. Give it once.".formatted(name));
      }
    }
    for (String name : signature.required()) {
      if (!values.containsKey(name)) {
        throw refusal("needs the argument '%s'. %s".formatted(name, usage));
      }
    }
  }

  /** Takes out the table, at the version that is asked for. */
  LanceTable takeTable() {
    LanceTable table = TableLookup.find(take("table"));
    return values.containsKey("version")
        ? table.at(History.resolve(table.snapshot(), take("version")))
        : table;
  }

  /** Takes out an argument that is {@code TABLE(...)}, or text that {@code named} finds rows by. */
  LogicalPlan takeRows(String name, Function<String, LogicalPlan> named) {
    if (!(values.get(name) instanceof FunctionTableSubqueryArgumentExpression table)) {
      return named.apply(take(name));
    }
    if (table.hasRepartitioning() || table.orderByExpressions().nonEmpty()) {
      throw refusal(
          "partitions its '%s' itself. Leave out PARTITION BY, ORDER BY and WITH SINGLE PARTITION; on => 'c' keeps each query among the rows with its value of c."
              .formatted(name));
    }
    values.remove(name);
    return table.plan();
  }

  /** Takes out an argument that is needed to analyze the query. */
  String take(String name) {
    return Objects.requireNonNull(
        Constants.asOptions(function, Map.of(name, Objects.requireNonNull(values.remove(name))))
            .get(name));
  }

  /** The arguments that have not been taken out. */
  Map<String, Expression> rest() {
    return values;
  }

  Refusal refusal(String why) {
    return Refusal.invalidArgument(function + " " + why);
  }
}
