package dev.sparklance.filter;

import static org.apache.spark.sql.functions.expr;

import dev.sparklance.error.Refusal;
import dev.sparklance.spark.Conditions;
import dev.sparklance.spark.RowExpressions;
import dev.sparklance.spark.Scala;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.StructType;

/** A condition on a table's rows that a user typed. It may use any of Spark's functions. */
public final class SqlCondition {
  private final Expression expression;

  private SqlCondition(Expression expression) {
    this.expression = expression;
  }

  /** A refusal says only what is wrong with the text, which the caller is to quote. */
  public static SqlCondition parse(String sql, StructType columns) {
    List<Expression> values;
    try {
      values = RowExpressions.of(columns, rows -> rows.select(expr(sql)));
    } catch (Exception e) {
      if (e instanceof AnalysisException invalid) {
        throw Refusal.invalidArgument(invalid.getSimpleMessage()).causedBy(e);
      }
      throw e;
    }
    if (values.size() != 1 || !(values.get(0).dataType() instanceof BooleanType)) {
      throw Refusal.invalidArgument("Give a BOOLEAN expression.");
    }
    if (!values.get(0).deterministic()) {
      throw Refusal.invalidArgument("Give a deterministic expression.");
    }
    return new SqlCondition(values.get(0));
  }

  /** Those columns of a schema that it mentions. */
  public StructType columnsOf(StructType schema) {
    Set<String> names =
        Scala.list(expression.references().toSeq()).stream()
            .map(Attribute::name)
            .collect(Collectors.toSet());
    return RowCondition.columnsNamed(names, schema);
  }

  /** The condition for rows of a schema that has its columns. */
  public RowCondition on(StructType schema) {
    return RowCondition.of(expression, schema);
  }

  /** Whether {@link #predicates} leave out no part of it. */
  public boolean isOnlyPredicates() {
    return Conditions.conjuncts(expression).count() == predicates().size();
  }

  /** The parts that Spark could offer to a scan. A row that meets the condition meets them all. */
  public List<Predicate> predicates() {
    return Conditions.implied(expression);
  }
}
