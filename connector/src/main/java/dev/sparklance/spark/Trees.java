package dev.sparklance.spark;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.analysis.NamedRelation;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.OverwritePartitionsDynamic;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import scala.Option;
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

  public static SortOrder ascending(Expression value) {
    return new SortOrder(value, Ascending$.MODULE$, NullsFirst$.MODULE$, Scala.seq(List.of()));
  }

  public static LogicalPlan withChildren(LogicalPlan plan, LogicalPlan... children) {
    return plan.withNewChildren(Scala.seq(List.of(children)));
  }

  /** A copy of a node with another value for one of its constructor's arguments. */
  @SuppressWarnings({"unchecked", "ReferenceEquality"})
  public // Two arguments may be equal.
  static <T extends LogicalPlan> T replacing(T node, Object old, Object replacement) {
    return old == replacement
        ? node
        : (T)
            node.makeCopy(
                IntStream.range(0, node.productArity())
                    .mapToObj(node::productElement)
                    .map(argument -> argument == old ? replacement : argument)
                    .toArray());
  }

  /** An overwrite of all rows, with columns matched by name. */
  public static LogicalPlan overwrite(
      NamedRelation table,
      LogicalPlan query,
      scala.collection.immutable.Map<String, String> options) {
    // Spark 4.2 adds withSchemaEvolution.
    Object[] arguments = {table, query, Literal.TrueLiteral(), options, false};
    Method byName =
        Arrays.stream(OverwriteByExpression.class.getMethods())
            .filter(method -> method.getName().equals("byName"))
            .findFirst()
            .orElseThrow();
    try {
      return (LogicalPlan)
          byName.invoke(null, Arrays.copyOf(arguments, byName.getParameterCount()));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This Spark builds an overwrite in another way", e);
    }
  }

  /** Makes a node to whose constructor later releases add optional arguments. */
  public static <T> T construct(Class<T> type, Object... arguments) {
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

  public static Map<String, String> writeOptions(V2WriteCommand write) {
    if (write instanceof AppendData append) {
      return CollectionConverters.asJava(append.writeOptions());
    }
    if (write instanceof OverwritePartitionsDynamic dynamic) {
      return CollectionConverters.asJava(dynamic.writeOptions());
    }
    return write instanceof OverwriteByExpression overwrite
        ? CollectionConverters.asJava(overwrite.writeOptions())
        : Map.of();
  }

  public static boolean isFrom(Expression expression, LogicalPlan plan) {
    return expression.references().subsetOf(plan.outputSet());
  }
}
