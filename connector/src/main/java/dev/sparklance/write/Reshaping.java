package dev.sparklance.write;

import dev.sparklance.engine.TableRef;
import dev.sparklance.spark.Scala;
import java.io.Serializable;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.catalyst.optimizer.ReplaceExpressions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Fits rows to a table by name, with the casts of an INSERT, where Spark leaves that to us.
 *
 * @param target the schema of the rows that result
 */
public record Reshaping(StructType target, List<Expression> columns) implements Serializable {
  /** Nothing if the rows fit as they are. */
  static @Nullable Reshaping of(StructType source, StructType target) {
    if (DataType.equalsIgnoreNullability(source, target)) {
      return null;
    }
    LogicalPlan analyzed =
        SparkSession.active()
            .createDataFrame(List.<Row>of(), source)
            .to(target.asNullable())
            .queryExecution()
            .analyzed();
    Project project = (Project) ReplaceExpressions.apply(analyzed);
    return new Reshaping(
        target,
        Scala.list(project.expressions()).stream()
            .map(
                column ->
                    BindReferences.bindReference(
                        column, package$.MODULE$.AttributeSeq(project.child().output()), false))
            .toList());
  }

  /** The same, with the table named if the rows cannot be made to fit. */
  public static @Nullable Reshaping of(TableRef table, StructType source, StructType target) {
    try {
      return of(source, target);
    } catch (Exception e) {
      // Spark throws a checked AnalysisException without declaring it.
      throw table.refusal(
          "rows of (%s) cannot be taken as (%s). %s"
              .formatted(source.toDDL(), target.toDDL(), e.getMessage()));
    }
  }

  public UnaryOperator<InternalRow> compile() {
    return UnsafeProjection.create(Scala.seq(columns))::apply;
  }
}
