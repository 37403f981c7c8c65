package dev.sparklance.scan.rule;

import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.TableScan;
import dev.sparklance.spark.Conditions;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * Has scalar subqueries that aggregate the same rows of a table share one scan. Spark does so for
 * its own formats, but our scans differ by then, as each has only its own columns.
 */
public final class MergeSubqueryScans extends Rule<LogicalPlan> {
  /**
   * Some rows of a table: a read of no column, and what Spark checks after it, by the columns'
   * places in the table.
   */
  private record Rows(ReadSpec read, List<Expression> conditions) {}

  /** A subquery's one value, and the conditions on its scan. */
  private record Part(
      ScalarSubquery subquery,
      Expression value,
      List<Expression> conditions,
      DataSourceV2ScanRelation read,
      TableScan scan) {
    Rows rows() {
      return new Rows(
          scan.spec().withColumns(new StructType()),
          conditions.stream()
              .map(
                  each ->
                      QueryPlan.normalizeExpressions(
                          each, package$.MODULE$.AttributeSeq(Scala.seq(columns()))))
              .toList());
    }

    List<Attribute> columns() {
      return Scala.list(read.relation().output()).stream().map(Attribute.class::cast).toList();
    }
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!plan.containsPattern(TreePattern.SCALAR_SUBQUERY())) {
      return plan;
    }
    Map<Rows, Map<ExprId, Part>> groups = new HashMap<>();
    Scala.list(plan.expressions()).stream()
        .flatMap(MergeSubqueryScans::subqueriesIn)
        .flatMap(subquery -> partOf(subquery).stream())
        .forEach(
            part ->
                groups
                    .computeIfAbsent(part.rows(), unused -> new LinkedHashMap<>())
                    .put(part.subquery().exprId(), part));
    Map<ExprId, Expression> merged = new HashMap<>();
    groups.values().stream()
        .filter(parts -> parts.size() > 1)
        .forEach(parts -> merge(List.copyOf(parts.values()), merged));
    LogicalPlan below = plan.mapChildren(this::apply);
    return merged.isEmpty()
        ? below
        : below.mapExpressions(expression -> replace(expression, merged));
  }

  private static Stream<ScalarSubquery> subqueriesIn(Expression expression) {
    return expression instanceof ScalarSubquery subquery
        ? Stream.of(subquery)
        : Scala.list(expression.children()).stream().flatMap(MergeSubqueryScans::subqueriesIn);
  }

  /** A subquery has been optimized by now, and so has its scan. */
  private static Optional<Part> partOf(ScalarSubquery subquery) {
    if (!subquery.children().isEmpty()
        || !(subquery.plan() instanceof Aggregate aggregate)
        || !aggregate.groupingExpressions().isEmpty()
        || !aggregate.deterministic()
        || aggregate.containsPattern(TreePattern.PLAN_EXPRESSION())) {
      return Optional.empty();
    }
    Expression value = (Expression) aggregate.aggregateExpressions().head();
    LogicalPlan step = aggregate.child();
    if (step instanceof Project project
        && Scala.list(project.projectList()).stream().allMatch(Attribute.class::isInstance)) {
      step = project.child();
    }
    List<Expression> conditions =
        step instanceof Filter filter ? List.of(filter.condition()) : List.of();
    step = step instanceof Filter filter ? filter.child() : step;
    return value instanceof Alias alias
            && !value.exists(MergeSubqueryScans::needsOwnAggregate)
            && step instanceof DataSourceV2ScanRelation read
            && read.scan() instanceof TableScan scan
            && Scala.list(read.relation().output()).containsAll(Scala.list(read.output()))
        ? Optional.of(new Part(subquery, alias.child(), conditions, read, scan))
        : Optional.empty();
  }

  /**
   * Beside such a function, the others would be computed by sorting, or from copies of each row.
   */
  private static boolean needsOwnAggregate(Expression expression) {
    return expression instanceof AggregateExpression function
        && (function.isDistinct()
            || !(function.aggregateFunction() instanceof DeclarativeAggregate declared)
            || !Scala.list(declared.aggBufferAttributes()).stream()
                .allMatch(buffer -> UnsafeRow.isMutable(buffer.dataType())));
  }

  /**
   * Each subquery becomes a field of one that has all their values. Spark runs equal subqueries
   * once.
   */
  private static void merge(List<Part> all, Map<ExprId, Expression> merged) {
    Part first = all.get(0);
    Map<String, Attribute> byName =
        first.columns().stream()
            .collect(Collectors.toMap(Attribute::name, column -> column, (one, other) -> one));
    List<Part> parts =
        all.stream()
            .filter(
                part -> part.read().relation().schema().equals(first.read().relation().schema()))
            .toList();
    List<Expression> fields = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (Part part : parts) {
      names.addAll(List.of(part.read().schema().fieldNames()));
      fields.add(Literal.create("value" + fields.size() / 2, DataTypes.StringType));
      fields.add(rebind(Conditions.withNamesOf(part.columns(), part.value()), byName));
    }
    List<Attribute> columns =
        first.columns().stream().filter(column -> names.contains(column.name())).toList();
    DataSourceV2ScanRelation read =
        Trees.replacing(
            first.read(),
            first.scan(),
            first.scan().withColumns(DataTypeUtils.fromAttributes(Scala.seq(columns))));
    LogicalPlan rows = Trees.replacing(read, read.output(), Scala.seq(columns));
    for (Expression condition : first.conditions()) {
      rows = new Filter(condition, rows);
    }
    SubqueryExpression whole =
        first
            .subquery()
            .withNewPlan(
                Trees.construct(
                    Aggregate.class,
                    Scala.seq(List.of()),
                    Scala.seq(
                        List.of(Trees.alias(new CreateNamedStruct(Scala.seq(fields)), "values"))),
                    rows));
    for (int i = 0; i < parts.size(); i++) {
      merged.put(parts.get(i).subquery().exprId(), new GetStructField(whole, i, Option.empty()));
    }
  }

  private static Expression rebind(Expression expression, Map<String, Attribute> columns) {
    return expression instanceof Attribute column
        ? Objects.requireNonNull(columns.get(column.name()))
        : expression.mapChildren(child -> rebind(child, columns));
  }

  private static Expression replace(Expression expression, Map<ExprId, Expression> merged) {
    return expression instanceof ScalarSubquery subquery
        ? merged.getOrDefault(subquery.exprId(), expression)
        : expression.mapChildren(child -> replace(child, merged));
  }
}
