package dev.sparklance.catalog.function;

import dev.sparklance.LanceTable;
import dev.sparklance.search.SearchKind;
import dev.sparklance.search.SearchTable;
import dev.sparklance.spark.InnerQuery;
import dev.sparklance.spark.QueryLocal;
import dev.sparklance.spark.Scala;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * A call of {@code vector_search}, {@code text_search} or {@code hybrid_search}, whose arguments
 * are evaluated anew for each query. A subquery among them may use the query's CTEs, so then they
 * wait in a filter above the result, where Spark optimizes them, until {@link PlanSearches} hands
 * them back.
 */
final class SearchCall implements ScalarFunction<Boolean> {
  private static final long serialVersionUID = 1;

  private final String function;
  private final transient Map<String, Expression> given;
  private final transient QueryLocal<Map<String, Expression>> optimized =
      new QueryLocal<>(HashMap::new);

  private SearchCall(String function, Map<String, Expression> given) {
    this.function = function;
    this.given = given;
  }

  static Signature signature(SearchKind kind) {
    List<String> required =
        Stream.of("table", "query_vector", "query")
            .filter(name -> name.equals("table") || kind.keys().contains(name))
            .toList();
    String description =
        switch (kind) {
          case VECTOR -> "Finds the rows whose vectors are nearest to a query vector.";
          case TEXT -> "Finds the rows that best match some words, or a phrase.";
          case HYBRID -> "Runs a vector search and a text search, and merges their rankings.";
        };
    return new Signature(
        kind + "_search",
        description,
        required,
        List.of("k"),
        Stream.concat(kind.keys().stream(), Stream.of("version"))
            .filter(name -> !required.contains(name) && !name.equals("k"))
            .toList(),
        Stream.concat(Stream.of(kind.resultColumn()), kind.otherColumns().stream())
            .collect(Collectors.joining("`, `", "the table's columns, and `", "`")));
  }

  static LogicalPlan plan(SearchKind kind, List<Expression> given) {
    String function = kind + "_search";
    FunctionArguments arguments = new FunctionArguments(signature(kind), given);
    LanceTable table = arguments.takeTable();
    SearchCall call = new SearchCall(function, arguments.rest());
    LogicalPlan result = InnerQuery.relation(new SearchTable(table, kind, call::options));
    List<Expression> operands = new ArrayList<>(arguments.rest().values());
    if (operands.stream().noneMatch(SubqueryExpression::hasSubquery)) {
      return result;
    }
    // Spark turns some subqueries into constants, and would then try to fold the call.
    operands.add(result.output().last());
    return new Filter(new ApplyFunctionExpression(call, Scala.seq(operands)), result);
  }

  void bind(List<Expression> operands) {
    Iterator<Expression> values = operands.iterator();
    given.keySet().forEach(name -> optimized.get().put(name, values.next()));
  }

  private Map<String, String> options() {
    return Constants.asOptions(function, optimized.get().isEmpty() ? given : optimized.get());
  }

  @Override
  public DataType[] inputTypes() {
    return Stream.concat(
            given.values().stream().map(Expression::dataType), Stream.of(DataTypes.FloatType))
        .toArray(DataType[]::new);
  }

  @Override
  public DataType resultType() {
    return DataTypes.BooleanType;
  }

  @Override
  public String name() {
    return function;
  }

  @Override
  public String toString() {
    return function;
  }
}
