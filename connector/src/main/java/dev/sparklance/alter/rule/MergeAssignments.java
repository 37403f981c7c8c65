package dev.sparklance.alter.rule;

import dev.sparklance.alter.Evolution;
import dev.sparklance.spark.RowExpressions;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.InsertAction;
import org.apache.spark.sql.catalyst.plans.logical.InsertStarAction;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UpdateAction;
import org.apache.spark.sql.catalyst.plans.logical.UpdateStarAction;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.internal.SQLConf;
import scala.collection.immutable.Seq;

/**
 * Shows an {@link Evolution} the fields that a MERGE copies from its source under the same name,
 * which are those that Spark evolves. Only the assignments get the conversions, so that the MERGE's
 * conditions see the source as it is.
 */
final class MergeAssignments {
  private final Evolution evolution;
  private final LogicalPlan source;

  MergeAssignments(Evolution evolution, LogicalPlan source) {
    this.evolution = evolution;
    this.source = source;
  }

  LogicalPlan admit(LogicalPlan merge) {
    return merge.mapExpressions(this::admitAction);
  }

  private Expression admitAction(Expression action) {
    if (action instanceof UpdateStarAction star) {
      // Spark 4.0 lacks the last argument, fromStar.
      return Trees.construct(UpdateAction.class, star.condition(), admitAll(), true);
    }
    if (action instanceof InsertStarAction star) {
      return new InsertAction(star.condition(), admitAll());
    }
    return action.mapChildren(
        child -> child instanceof Assignment assignment ? admit(assignment) : child);
  }

  /** With evolution, a star stands for the source's columns rather than the table's. */
  private Seq<Assignment> admitAll() {
    return Scala.seq(
        Scala.list(source.output()).stream()
            .map(column -> admit(new Assignment(UnresolvedAttribute.quoted(column.name()), column)))
            .toList());
  }

  private Assignment admit(Assignment assignment) {
    Expression value = inSource(assignment.value());
    List<String> path = pathOf(value);
    if (path.isEmpty()
        || !value.resolved()
        || !Trees.isFrom(value, source)
        || !endsWith(pathOf(assignment.key()), path)) {
      return assignment;
    }
    return evolution
        .admit(path, value.dataType())
        .map(conversion -> conversion.apply(ExpressionUtils.column(value)))
        .map(converted -> new Assignment(assignment.key(), RowExpressions.unresolved(converted)))
        .orElse(assignment);
  }

  private Expression inSource(Expression value) {
    if (!(value instanceof UnresolvedAttribute name)) {
      return value;
    }
    Expression found =
        source
            .resolve(name.nameParts(), SQLConf.get().resolver())
            .map(Expression.class::cast)
            .getOrElse(() -> value);
    return found instanceof Alias alias ? alias.child() : found;
  }

  /** Empty for anything but a column or a field within one. */
  private static List<String> pathOf(Expression expression) {
    if (expression instanceof UnresolvedAttribute name) {
      return Scala.list(name.nameParts());
    }
    if (expression instanceof GetStructField field) {
      List<String> path = new ArrayList<>(pathOf(field.child()));
      if (!path.isEmpty()) {
        path.add(field.extractFieldName());
      }
      return path;
    }
    return expression instanceof Attribute column ? List.of(column.name()) : List.of();
  }

  /** A key may start with the target's name. */
  private boolean endsWith(List<String> key, List<String> path) {
    int start = key.size() - path.size();
    return start >= 0
        && (start == 0 || !evolution.hasColumn(key.get(0)))
        && IntStream.range(0, path.size())
            .allMatch(
                i -> (Boolean) SQLConf.get().resolver().apply(key.get(start + i), path.get(i)));
  }
}
