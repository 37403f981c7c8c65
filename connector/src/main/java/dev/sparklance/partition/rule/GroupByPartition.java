package dev.sparklance.partition.rule;

import dev.sparklance.layout.Layout;
import dev.sparklance.layout.LayoutColumns;
import dev.sparklance.layout.PartitionField;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.KeyGroups;
import dev.sparklance.scan.LoadedTable;
import dev.sparklance.scan.ScanHints;
import dev.sparklance.scan.TableState;
import dev.sparklance.spark.Conditions;
import dev.sparklance.spark.RowExpressions;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RowLevelWrite;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/**
 * Has scans keep each partition in one task where that spares a join or an aggregation its shuffle.
 * A scan that always did so would give other queries too few tasks.
 */
public final class GroupByPartition extends Rule<LogicalPlan> {

  /** A column of a partitioned table, as some step of the plan gets it. */
  private record Source(DataSourceV2Relation relation, Attribute column) {

    List<PartitionField> fields() {
      return layoutOf(relation).partitioning().stream()
          .filter(field -> field.column().equals(List.of(column.name())))
          .toList();
    }
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    boolean applies =
        SQLConf.get().v2BucketingEnabled()
            && plan.exists(
                node ->
                    node instanceof DataSourceV2Relation relation
                        && layoutOf(relation).isPartitioned());
    return applies ? group(plan, plan instanceof RowLevelWrite) : plan;
  }

  private static LogicalPlan group(LogicalPlan original, boolean inChange) {
    LogicalPlan plan = original.mapChildren(child -> group(child, inChange));
    if (plan instanceof Join join && join.condition().isDefined()) {
      return forJoin(join, inChange);
    }
    return plan instanceof Aggregate aggregate ? forAggregate(aggregate) : plan;
  }

  private static LogicalPlan forAggregate(Aggregate aggregate) {
    List<Source> sources =
        Scala.list(aggregate.groupingExpressions()).stream()
            .flatMap(key -> sourceOf(key, aggregate.child()).stream())
            .filter(source -> !source.fields().isEmpty())
            .toList();
    if (sources.isEmpty()) {
      return aggregate;
    }
    DataSourceV2Relation relation = sources.get(0).relation();
    List<PartitionField> fields =
        sources.stream()
            .filter(source -> source.relation().equals(relation))
            .flatMap(source -> source.fields().stream())
            .distinct()
            .toList();
    return grouped(relation, fields)
        .map(grouped -> replace(aggregate, relation, grouped))
        .orElse(aggregate);
  }

  /**
   * Spark wants a part of the partitioning for each of the join's keys, unless it is told
   * otherwise.
   */
  private static LogicalPlan forJoin(Join join, boolean inChange) {
    boolean needsAll =
        Boolean.parseBoolean(
            SQLConf.get().getConfString("spark.sql.requireAllClusterKeysForCoPartition"));
    List<PartitionField> leftFields = new ArrayList<>();
    List<PartitionField> rightFields = new ArrayList<>();
    Set<List<DataSourceV2Relation>> tables = new HashSet<>();
    for (Expression part :
        Conditions.conjuncts(join.condition().get())
            .filter(each -> each instanceof EqualTo || each instanceof EqualNullSafe)
            .toList()) {
      List<Expression> sides = Scala.list(part.children());
      if (!Trees.isFrom(sides.get(0), join.left())) {
        Collections.reverse(sides);
      }
      if (!Trees.isFrom(sides.get(0), join.left())
          || !Trees.isFrom(sides.get(1), join.right())
          || sides.stream().anyMatch(Expression::foldable)) {
        continue;
      }
      Source left =
          sourceOf(sides.get(0), join.left())
              .filter(unused -> part instanceof EqualTo)
              .orElse(null);
      Source right = sourceOf(sides.get(1), join.right()).orElse(null);
      PartitionField shared =
          left == null || right == null
              ? null
              : left.fields().stream()
                  .filter(
                      field -> right.fields().contains(field.on(List.of(right.column().name()))))
                  .findFirst()
                  .orElse(null);
      if (left != null && right != null && shared != null) {
        leftFields.add(shared);
        rightFields.add(shared.on(List.of(right.column().name())));
        tables.add(List.of(left.relation(), right.relation()));
      } else if (needsAll) {
        return join;
      }
    }
    if (tables.size() != 1) {
      return join;
    }
    List<DataSourceV2Relation> pair = tables.iterator().next();
    // Spark can seldom broadcast a side of a MERGE's outer join.
    if (!inChange && pair.stream().anyMatch(GroupByPartition::canBeBroadcast)) {
      return join;
    }
    return grouped(pair.get(0), leftFields)
        .flatMap(
            left ->
                grouped(pair.get(1), rightFields)
                    .map(
                        right ->
                            Trees.withChildren(
                                join,
                                replace(join.left(), pair.get(0), left),
                                replace(join.right(), pair.get(1), right))))
        .map(both -> inChange ? both : PartitionHashJoin.ifItFits((Join) both))
        .orElse(join);
  }

  private static Optional<Source> sourceOf(Expression key, LogicalPlan plan) {
    if (!(key instanceof Attribute column) || !plan.outputSet().contains(column)) {
      return Optional.empty();
    } else if (plan instanceof DataSourceV2Relation relation) {
      return Optional.of(
          new Source(
              relation, (Attribute) Conditions.withNamesOf(Scala.list(relation.output()), column)));
    } else if (plan instanceof Project project) {
      return sourceOf(RowExpressions.inline(column, project.projectList()), project.child());
    }
    return plan instanceof Filter || plan instanceof Join
        ? Scala.list(plan.children()).stream()
            .flatMap(child -> sourceOf(column, child).stream())
            .findFirst()
        : Optional.empty();
  }

  /** A relation that a step below has grouped stays as it is. */
  private static Optional<LogicalPlan> grouped(
      DataSourceV2Relation relation, List<PartitionField> fields) {
    if (ScanHints.of(relation.options()).groups() != null) {
      return Optional.of(relation);
    }
    return ScanHints.stateOf(relation)
        .filter(table -> canGroup(table, relation, fields))
        .flatMap(
            table ->
                KeyGroups.of(table.snapshot(), fields)
                    .map(
                        groups -> {
                          DataSourceV2Relation hinted =
                              ScanHints.change(
                                  relation, hints -> hints.groupedBy(table.snapshot(), groups));
                          String catalog =
                              relation.catalog().isDefined()
                                  ? relation.catalog().get().name()
                                  : "lance";
                          return Trees.construct(
                              DataSourceV2Relation.class,
                              hinted.table(),
                              hinted.output(),
                              Option.apply(new TransformCatalog(catalog)),
                              hinted.identifier(),
                              hinted.options());
                        }));
  }

  /** The query must see each column in the type that its partitions are of. */
  private static boolean canGroup(
      TableState table, DataSourceV2Relation relation, List<PartitionField> fields) {
    return table.options().get(Settings.USE_STATISTICS)
        && table.options().get(Settings.PUSHDOWN)
        && table.snapshot().layout().partitioning().containsAll(fields)
        && fields.stream()
            .allMatch(
                field ->
                    relation
                        .schema()
                        .apply(field.column().get(0))
                        .dataType()
                        .equals(LayoutColumns.typeOf(table.snapshot().schema(), field.column())));
  }

  private static boolean canBeBroadcast(DataSourceV2Relation relation) {
    return LoadedTable.of(relation).orElseThrow().snapshot().fragments().stream()
            .mapToLong(DataFragment::bytes)
            .sum()
        <= SQLConf.get().autoBroadcastJoinThreshold();
  }

  private static LogicalPlan replace(
      LogicalPlan plan, DataSourceV2Relation relation, LogicalPlan replacement) {
    return plan.equals(relation)
        ? replacement
        : plan.mapChildren(child -> replace(child, relation, replacement));
  }

  private static Layout layoutOf(DataSourceV2Relation relation) {
    return LoadedTable.of(relation).map(table -> table.snapshot().layout()).orElse(Layout.NONE);
  }
}
