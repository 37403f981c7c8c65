package dev.sparklance.catalog.function;

import dev.sparklance.LanceDataSource;
import dev.sparklance.LanceTable;
import dev.sparklance.option.ValueType;
import dev.sparklance.search.QueryVectors;
import dev.sparklance.search.join.Neighbours;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Inline;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/** {@code knn_join}: explodes each query row into its nearest rows. */
final class KnnJoin {
  static final String NAME = "knn_join";

  static final Signature SIGNATURE =
      new Signature(
          NAME,
          "Finds the nearest rows for each row of a table, a view or a subquery.",
          List.of("table", "queries", "query_column"),
          List.of("k"),
          List.of(
              "column",
              "metric",
              "filter",
              "on",
              "max_distance",
              "exact",
              "nprobes",
              "refine_factor",
              "version"),
          "the query's row as the struct `_query`, the table's columns, and `_distance`");

  /** The query's row is one struct, since its columns often have the same names as the table's. */
  private static final String QUERY_ROW = "_query";

  private KnnJoin() {}

  static LogicalPlan plan(List<Expression> given) {
    FunctionArguments arguments = new FunctionArguments(SIGNATURE, given);
    LanceTable table = arguments.takeTable();
    LogicalPlan queries =
        arguments.takeRows("queries", name -> load(name).queryExecution().analyzed());
    Attribute vector = column(queries, arguments.take("query_column"), arguments);
    if (!QueryVectors.accepts(vector.dataType())) {
      throw arguments.refusal(
          "cannot search for column '%s' of the queries, which is %s. Give an array of numbers."
              .formatted(vector.name(), vector.dataType().sql()));
    }
    List<Attribute> keys =
        arguments.rest().containsKey("on")
            ? ValueType.NAMES.parser().apply(arguments.take("on")).stream()
                .map(name -> column(queries, name, arguments))
                .distinct()
                .toList()
            : List.of();
    Inline nearest =
        Neighbours.generator(table, Constants.asOptions(NAME, arguments.rest()), vector, keys);
    List<Attribute> found =
        new ArrayList<>(Scala.list(DataTypeUtils.toAttributes(nearest.elementSchema())));
    Generate join =
        new Generate(
            nearest, Scala.seq(List.of()), false, Option.empty(), Scala.seq(found), queries);

    List<Expression> fields = new ArrayList<>();
    Scala.list(queries.output())
        .forEach(
            each ->
                fields.addAll(List.of(Literal.create(each.name(), DataTypes.StringType), each)));
    List<NamedExpression> output =
        new ArrayList<>(List.of(Trees.alias(new CreateNamedStruct(Scala.seq(fields)), QUERY_ROW)));
    output.addAll(found);
    return new Project(Scala.seq(output), join);
  }

  private static Attribute column(LogicalPlan queries, String name, FunctionArguments arguments) {
    return Scala.list(queries.output()).stream()
        .filter(each -> each.name().equalsIgnoreCase(name))
        .min(Comparator.comparing(each -> !each.name().equals(name)))
        .orElseThrow(
            () ->
                arguments.refusal(
                    "finds no column '%s' in the queries. Give one of %s."
                        .formatted(name, List.of(queries.schema().fieldNames()))));
  }

  private static Dataset<Row> load(String source) {
    SparkSession spark = SparkSession.active();
    return source.contains("/") && !source.contains("`")
        ? spark.read().format(LanceDataSource.NAME).load(source)
        : spark.table(source);
  }
}
