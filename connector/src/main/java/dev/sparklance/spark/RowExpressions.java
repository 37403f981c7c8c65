package dev.sparklance.spark;

import dev.sparklance.error.Refusal;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.classic.ColumnNodeToExpressionConverter$;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/** Has Spark plan a projection, so that a task can compute it for one row at a time. */
public final class RowExpressions {
  private RowExpressions() {}

  /**
   * The columns that {@code select} makes of rows of this schema. They are optimized, so {@code
   * current_date()} is the same in every task.
   */
  public static List<Expression> of(StructType schema, UnaryOperator<Dataset<Row>> select) {
    SparkSession spark = SparkSession.active();
    // The optimizer would do away with a projection of an empty list.
    Dataset<Row> rows =
        spark.createDataFrame(
            JavaSparkContext.fromSparkContext(spark.sparkContext()).<Row>emptyRDD(), schema);
    LogicalPlan plan = select.apply(rows).queryExecution().optimizedPlan();
    return ofLeaf(plan)
        .filter(unused -> plan.collectLeaves().head() instanceof LogicalRDD)
        .orElseThrow(
            () ->
                Refusal.unsupported(
                    "A subquery, an aggregate, a window or a Python function cannot be computed"
                        + " from one row."));
  }

  /** A plan's columns in terms of those of its leaf. Nothing unless it only projects each row. */
  public static Optional<List<Expression>> ofLeaf(LogicalPlan plan) {
    List<Expression> columns = List.copyOf(Scala.list(plan.output()));
    LogicalPlan step = plan;
    for (; step instanceof Project project; step = project.child()) {
      columns = columns.stream().map(column -> inline(column, project.projectList())).toList();
    }
    return step.children().isEmpty()
            && columns.stream().noneMatch(column -> column.exists(PlanExpression.class::isInstance))
        ? Optional.of(columns)
        : Optional.empty();
  }

  /** A column as an expression for the analyzer to resolve. */
  public static Expression unresolved(Column column) {
    return ColumnNodeToExpressionConverter$.MODULE$.apply(column.node());
  }

  /** An expression for rows of this schema, in which it finds its columns by name. */
  public static Expression bind(Expression expression, StructType schema) {
    return expression instanceof Attribute column
        ? new BoundReference(schema.fieldIndex(column.name()), column.dataType(), true)
        : expression.mapChildren(child -> bind(child, schema));
  }

  /** Replaces each reference to a projected column with what it was computed from. */
  public static Expression inline(Expression expression, Seq<NamedExpression> projection) {
    if (expression instanceof Attribute attribute) {
      return Scala.list(projection).stream()
          .filter(column -> column instanceof Alias && column.exprId().equals(attribute.exprId()))
          .map(column -> ((Alias) column).child())
          .findFirst()
          .orElse(expression);
    }
    return expression.mapChildren(child -> inline(child, projection));
  }
}
