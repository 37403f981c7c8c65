package dev.sparklance.scan.join;

import dev.sparklance.spark.Conditions;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Exists;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InSubquery;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegralType;

/**
 * Finds the pairs of columns in a plan's Lance tables where a row of one matters only if the other
 * has its value.
 */
final class JoinGraph {
  /** The rows of the target that have none of the source's values can be left out. */
  record Link(Origin.ScanColumn source, Origin.ScanColumn target) {}

  /**
   * The origins of a plan's columns, and that plan with whatever keys its scans have been given
   * since.
   */
  private record Traced(Map<ExprId, Origin> columns, Supplier<LogicalPlan> plan) {
    Origin of(Expression value) {
      if (value instanceof Alias || (value instanceof Cast cast && widensWholeNumber(cast))) {
        return of(value.children().head());
      }
      return value instanceof Attribute column
          ? columns.getOrDefault(column.exprId(), Origin.NONE)
          : Origin.NONE;
    }
  }

  private final Set<Link> links = new LinkedHashSet<>();
  private final List<LogicalPlan> aggregates;
  private final Traced root;

  JoinGraph(LogicalPlan plan) {
    aggregates = aggregatesIn(plan).toList();
    root = trace(plan, plan.outputSet(), List.of());
  }

  Set<Link> links() {
    return links;
  }

  LogicalPlan toPlan() {
    return root.plan().get();
  }

  /** {@code used} and {@code conditions} are those of a projection and a filter directly above. */
  private Traced trace(LogicalPlan plan, AttributeSet used, List<Expression> conditions) {
    if (plan.children().isEmpty()) {
      return JoinedScan.of(plan, used, conditions)
          .map(scan -> ofScan(plan, scan))
          .orElseGet(() -> new Traced(Map.of(), () -> plan));
    }
    // Which rows such a step is given can change what it makes of the others.
    boolean deterministic =
        Scala.list(plan.expressions()).stream().allMatch(Expression::deterministic);
    if (plan instanceof Filter filter && deterministic) {
      return ofFilter(filter, used);
    }
    List<Traced> inputs =
        Scala.list(plan.children()).stream()
            .map(
                child ->
                    trace(
                        child,
                        plan instanceof Project ? plan.references() : child.outputSet(),
                        List.of()))
            .toList();
    return new Traced(
        deterministic ? columnsOf(plan, inputs) : Map.of(),
        () ->
            plan.withNewChildren(
                Scala.seq(inputs.stream().map(input -> input.plan().get()).toList())));
  }

  private static Traced ofScan(LogicalPlan leaf, JoinedScan scan) {
    Map<ExprId, Origin> columns = new HashMap<>();
    for (Attribute column : Scala.list(leaf.output())) {
      scan.column(column)
          .ifPresent(
              found -> columns.put(column.exprId(), Origin.of(new Origin.ScanColumn(scan, found))));
    }
    return new Traced(columns, scan::toPlan);
  }

  private Map<ExprId, Origin> columnsOf(LogicalPlan plan, List<Traced> inputs) {
    Traced input = inputs.get(0);
    Map<ExprId, Origin> columns = new HashMap<>();
    if (plan instanceof Join join) {
      return ofJoin(join, input, inputs.get(1));
    } else if (plan instanceof Project project) {
      Scala.list(project.projectList())
          .forEach(column -> columns.put(column.exprId(), input.of((Expression) column)));
    } else if (plan instanceof Aggregate aggregate) {
      // Spark computes equal parts of a plan once, which they would no longer be with different
      // keys.
      boolean repeated = aggregates.stream().filter(aggregate::sameResult).count() > 1;
      for (NamedExpression column : Scala.list(aggregate.aggregateExpressions())) {
        Origin origin = input.of((Expression) column);
        columns.put(column.exprId(), repeated ? origin.onlySources() : origin);
      }
    } else if (plan instanceof Window window) {
      input.columns().forEach((id, origin) -> columns.put(id, origin.onlySources()));
      Scala.list(window.partitionSpec()).stream()
          .filter(Attribute.class::isInstance)
          .forEach(key -> columns.put(((Attribute) key).exprId(), input.of(key)));
    } else if (plan instanceof Union union && !union.byName()) {
      for (int branch = 0; branch < inputs.size(); branch++) {
        List<Attribute> output = Scala.list(union.children().apply(branch).output());
        List<Attribute> united = Scala.list(union.output());
        for (int i = 0; i < output.size(); i++) {
          columns.merge(
              united.get(i).exprId(),
              inputs.get(branch).of(output.get(i)).onlyTargets(),
              Origin::plus);
        }
      }
    }
    return columns;
  }

  private Map<ExprId, Origin> ofJoin(Join join, Traced left, Traced right) {
    JoinType type = join.joinType();
    boolean matches = type instanceof InnerLike || type == LeftSemi$.MODULE$;
    boolean keepsLeft =
        type == LeftOuter$.MODULE$ || type == LeftAnti$.MODULE$ || type instanceof ExistenceJoin;
    boolean keepsRight = type == RightOuter$.MODULE$;
    Map<ExprId, Origin> columns = new HashMap<>();
    // A row that is left out on the other side would turn a match into a row of NULLs.
    left.columns()
        .forEach(
            (id, origin) -> columns.put(id, matches || keepsLeft ? origin : origin.onlySources()));
    right
        .columns()
        .forEach(
            (id, origin) -> columns.put(id, matches || keepsRight ? origin : origin.onlySources()));
    if (!join.duplicateResolved()) {
      return Map.of();
    }
    for (List<Expression> pair :
        pairs(Scala.list(join.condition().toList()), join.left(), join.right())) {
      Origin ofLeft = left.of(pair.get(0));
      Origin ofRight = right.of(pair.get(1));
      if (matches || keepsLeft) {
        link(ofLeft, ofRight);
      }
      if (matches || keepsRight) {
        link(ofRight, ofLeft);
      }
      if (matches) {
        pair.stream()
            .filter(Attribute.class::isInstance)
            .forEach(
                key ->
                    columns.merge(((Attribute) key).exprId(), ofLeft.plus(ofRight), Origin::plus));
      }
    }
    return columns;
  }

  /** Spark turns EXISTS and IN into joins only after it has made the scans. */
  private Traced ofFilter(Filter filter, AttributeSet used) {
    List<Expression> parts = Conditions.conjuncts(filter.condition()).toList();
    Traced input = trace(filter.child(), used, parts);
    List<Supplier<Expression>> rebuilt =
        parts.stream().map(part -> ofCondition(part, filter.child(), input)).toList();
    return new Traced(
        input.columns(),
        () -> {
          List<Expression> after = rebuilt.stream().map(Supplier::get).toList();
          LogicalPlan child = input.plan().get();
          return after.equals(parts)
              ? Trees.withChildren(filter, child)
              : new Filter(after.stream().reduce(And::new).orElseThrow(), child);
        });
  }

  private Supplier<Expression> ofCondition(Expression condition, LogicalPlan outer, Traced input) {
    boolean negated = condition instanceof Not;
    Expression test = negated ? condition.children().head() : condition;
    SubqueryExpression subquery =
        test instanceof Exists exists
            ? exists
            : test instanceof InSubquery in && !negated ? in.query() : null;
    if (subquery == null || !subquery.plan().outputSet().intersect(outer.outputSet()).isEmpty()) {
      return () -> condition;
    }
    Traced inner = trace(subquery.plan(), subquery.plan().outputSet(), List.of());
    List<List<Expression>> pairs =
        new ArrayList<>(pairs(Scala.list(subquery.children()), outer, subquery.plan()));
    if (test instanceof InSubquery in) {
      IntStream.range(0, in.values().size())
          .forEach(
              i -> pairs.add(List.of(in.values().apply(i), subquery.plan().output().apply(i))));
    }
    for (List<Expression> pair : pairs) {
      link(input.of(pair.get(0)), inner.of(pair.get(1)));
      if (!negated) {
        link(inner.of(pair.get(1)), input.of(pair.get(0)));
      }
    }
    return () ->
        condition instanceof Exists
            ? subquery.withNewPlan(inner.plan().get())
            : condition.mapChildren(
                child -> child.equals(subquery) ? subquery.withNewPlan(inner.plan().get()) : child);
  }

  /**
   * The values that some conditions require to be equal: one of the left plan, and one of the
   * right.
   */
  private static List<List<Expression>> pairs(
      List<Expression> conditions, LogicalPlan left, LogicalPlan right) {
    return conditions.stream()
        .flatMap(Conditions::conjuncts)
        .filter(EqualTo.class::isInstance)
        .map(EqualTo.class::cast)
        .flatMap(
            equal ->
                Stream.of(
                    List.of(equal.left(), equal.right()), List.of(equal.right(), equal.left())))
        .filter(pair -> Trees.isFrom(pair.get(0), left) && Trees.isFrom(pair.get(1), right))
        .toList();
  }

  private void link(Origin from, Origin to) {
    from.sources()
        .forEach(source -> to.targets().forEach(target -> links.add(new Link(source, target))));
  }

  private static boolean widensWholeNumber(Cast cast) {
    DataType from = cast.child().dataType();
    return from instanceof IntegralType
        && cast.dataType() instanceof IntegralType
        && from.defaultSize() <= cast.dataType().defaultSize();
  }

  private static Stream<LogicalPlan> aggregatesIn(LogicalPlan plan) {
    return Stream.concat(
        Stream.of(plan).filter(Aggregate.class::isInstance),
        Scala.list(plan.children()).stream().flatMap(JoinGraph::aggregatesIn));
  }
}
