package dev.sparklance.catalog.function;

import dev.sparklance.LanceDataSource;
import dev.sparklance.LanceTable;
import dev.sparklance.search.Neighbours;
import dev.sparklance.search.QueryVectors;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Inline;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/** {@code knn_join}: spreads the query rows over tasks, and explodes each into its nearest rows. */
final class KnnJoin {
  static final String NAME = "knn_join";

  static final Signature SIGNATURE =
      new Signature(
          NAME,
          "Finds the nearest rows for each row of a table or view of queries.",
          List.of("table", "queries", "query_column"),
          List.of("k"),
          List.of("column", "metric", "filter", "exact", "nprobes", "refine_factor", "version"),
          "the query's row as the struct `_query`, the table's columns, and `_distance`");

  /** The query's row is one struct, since its columns often have the same names as the table's. */
  private static final String QUERY_ROW = "_query";

  private KnnJoin() {}

  static LogicalPlan plan(List<Expression> given) {
    FunctionArguments arguments = new FunctionArguments(SIGNATURE, given);
    LanceTable table = arguments.takeTable();
    String source = arguments.take("queries");
    String column = arguments.take("query_column");
    LogicalPlan queries = load(source).queryExecution().analyzed();
    List<Attribute> columns = Scala.list(queries.output());
    Attribute vector =
        columns.stream()
            .filter(each -> each.name().equalsIgnoreCase(column))
            .min(Comparator.comparing(each -> !each.name().equals(column)))
            .orElseThrow(
                () ->
                    arguments.refusal(
                        "finds no column '%s' in %s. Give one of %s."
                            .formatted(column, source, List.of(queries.schema().fieldNames()))));
    if (!QueryVectors.accepts(vector.dataType())) {
      throw arguments.refusal(
          "cannot search for column '%s' of %s, which is %s. Give an array of numbers."
              .formatted(column, source, vector.dataType().sql()));
    }
    Neighbours neighbours =
        Neighbours.in(
            table, Constants.asOptions(NAME, arguments.rest()), (ArrayType) vector.dataType());
    List<Attribute> found =
        new ArrayList<>(Scala.list(DataTypeUtils.toAttributes(neighbours.columns())));
    Generate join =
        new Generate(
            explode(neighbours, vector),
            Scala.seq(List.of()),
            false,
            Option.empty(),
            Scala.seq(found),
            new Repartition(
                SparkSession.active().sparkContext().defaultParallelism(), true, queries));

    List<Expression> fields = new ArrayList<>();
    columns.forEach(
        each -> fields.addAll(List.of(Literal.create(each.name(), DataTypes.StringType), each)));
    List<NamedExpression> output =
        new ArrayList<>(List.of(Trees.alias(new CreateNamedStruct(Scala.seq(fields)), QUERY_ROW)));
    output.addAll(found);
    return new Project(Scala.seq(output), join);
  }

  static Inline explode(Neighbours neighbours, Expression vector) {
    return new Inline(new ApplyFunctionExpression(neighbours, Scala.seq(List.of(vector))));
  }

  private static Dataset<Row> load(String source) {
    SparkSession spark = SparkSession.active();
    return source.contains("/") && !source.contains("`")
        ? spark.read().format(LanceDataSource.NAME).load(source)
        : spark.table(source);
  }
}
