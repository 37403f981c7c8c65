package dev.sparklance.plan;

import dev.sparklance.spark.Scala;
import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Builds Catalyst nodes through the few calls that are the same in every supported Spark. */
public final class Trees {
  private Trees() {}

  public static Alias alias(Expression value, String name) {
    return new Alias(
        value,
        name,
        NamedExpression.newExprId(),
        Scala.seq(List.of()),
        Option.empty(),
        Scala.seq(List.of()));
  }

  static LogicalPlan withChildren(LogicalPlan plan, LogicalPlan... children) {
    return plan.withNewChildren(Scala.seq(List.of(children)));
  }

  /** Makes a node to whose constructor later releases add optional arguments. */
  static <T> T construct(Class<T> type, Object... arguments) {
    Constructor<?> constructor =
        Collections.max(
            List.of(type.getConstructors()),
            Comparator.comparingInt(Constructor::getParameterCount));
    Object[] all = Arrays.copyOf(arguments, constructor.getParameterCount());
    Arrays.fill(all, arguments.length, all.length, Option.empty());
    try {
      return type.cast(constructor.newInstance(all));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This Spark builds %s in another way".formatted(type), e);
    }
  }

  static Map<String, String> writeOptions(V2WriteCommand write) {
    if (write instanceof AppendData append) {
      return CollectionConverters.asJava(append.writeOptions());
    }
    return write instanceof OverwriteByExpression overwrite
        ? CollectionConverters.asJava(overwrite.writeOptions())
        : Map.of();
  }

  static boolean isFrom(Expression expression, LogicalPlan plan) {
    return expression.references().subsetOf(plan.outputSet());
  }

  /** Replaces each reference to a projected column with what it was computed from. */
  static Expression inline(Expression expression, Seq<NamedExpression> projection) {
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
