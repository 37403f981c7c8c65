package dev.sparklance.spark;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Strategy$;

/** Turns Catalyst's conditions into the predicates that Spark would offer to a scan. */
public final class Conditions {
  private Conditions() {}

  /** The parts of a condition that a row must all meet. */
  public static Stream<Expression> conjuncts(Expression condition) {
    return condition instanceof And both
        ? Stream.concat(conjuncts(both.left()), conjuncts(both.right()))
        : Stream.of(condition);
  }

  /**
   * Nothing if Spark has no predicate for a condition, as for one with a subquery or a user's
   * function.
   */
  public static Optional<Predicate> toPredicate(Expression condition) {
    return condition.exists(PlanExpression.class::isInstance)
        ? Optional.empty()
        : Scala.list(DataSourceV2Strategy$.MODULE$.translateFilterV2(condition).toList()).stream()
            .findFirst();
  }

  /** Predicates that every row passes which meets the condition. */
  public static List<Predicate> implied(Expression condition) {
    return conjuncts(condition).flatMap(part -> toPredicate(part).stream()).toList();
  }

  /**
   * An expression with a relation's columns spelt as the relation has them, whatever case a user
   * typed.
   */
  public static Expression withNamesOf(List<? extends Attribute> columns, Expression expression) {
    if (expression instanceof Attribute reference) {
      return columns.stream()
          .filter(column -> column.exprId().equals(reference.exprId()))
          .<Expression>map(column -> column)
          .findFirst()
          .orElse(expression);
    }
    return expression.mapChildren(child -> withNamesOf(columns, child));
  }
}
