package dev.sparklance.search.join;

import dev.sparklance.search.QueryVectors;
import dev.sparklance.spark.Scala;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import scala.collection.immutable.Seq;

/** Runs what {@link Neighbours} stands for. */
public final class PlanKnnJoin extends SparkStrategy {
  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    return Scala.seq(
        Neighbours.of(plan).map(call -> exec(call, (Generate) plan)).stream().toList());
  }

  private SparkPlan exec(Neighbours call, Generate join) {
    List<Expression> query = Neighbours.queryOf(join);
    Expression vector = query.get(0);
    knownValues(vector, join.child())
        .filter(Objects::nonNull)
        .forEach(value -> call.planned().search().check(QueryVectors.of(value, vector.dataType())));
    return KnnJoinExec.of(
        call,
        Scala.seq(query),
        join.requiredChildOutput(),
        join.generatorOutput(),
        planLater(join.child()));
  }

  /** The queries that are in the plan itself, and so can be checked before any job runs. */
  private static Stream<Object> knownValues(Expression vector, LogicalPlan queries) {
    if (queries instanceof LocalRelation local) {
      Expression bound =
          BindReferences.bindReference(
              vector, package$.MODULE$.AttributeSeq(local.output()), false);
      return Scala.list(local.data()).stream().map(bound::eval);
    }
    return Stream.of(vector)
        .filter(Expression::foldable)
        .map(each -> each.eval(InternalRow.empty()));
  }
}
