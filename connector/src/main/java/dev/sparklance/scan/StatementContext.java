package dev.sparklance.scan;

import dev.sparklance.commit.conflict.ReadSet;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.SearchSettings;
import dev.sparklance.option.Setting;
import dev.sparklance.spark.Conditions;
import dev.sparklance.spark.Scala;
import dev.sparklance.storage.TableRef;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.jspecify.annotations.Nullable;

/**
 * What a statement reads of the table that it writes, worked out once from its plan.
 *
 * @param reads one for each scan of the table
 */
public record StatementContext(List<Read> reads) {

  /**
   * The rows that one scan depends on pass all its predicates, and meet its condition if it has
   * one.
   */
  public record Read(List<Predicate> predicates, @Nullable Expression condition) {}

  public static final StatementContext READS_NOTHING = new StatementContext(List.of());

  /** {@code query} is optimized as far as Spark goes before it builds scans. */
  public static StatementContext of(LoadedTable target, LogicalPlan query) {
    return new StatementContext(readsIn(target, query).toList());
  }

  /**
   * The context that a rule has given to a statement. Without one, its conflicts could not be
   * found.
   */
  public static StatementContext require(Optional<StatementContext> given, TableRef table) {
    return given.orElseThrow(
        () ->
            Refusal.unsupported(
                table,
                "this statement was planned without the connector's rules, so concurrent changes"
                    + " could be lost. Give the jar to Spark when it starts, and exclude none of"
                    + " its rules."));
  }

  /** This statement, which also reads the rows that pass these predicates. */
  public StatementContext plus(List<Predicate> read) {
    return new StatementContext(
        Stream.concat(reads.stream(), Stream.of(new Read(read, null))).toList());
  }

  public ReadSet readSet(TableState table) {
    return reads.isEmpty() ? ReadSet.NOTHING : new ScannedRows(table, reads);
  }

  private static Stream<Read> readsIn(LoadedTable target, LogicalPlan plan) {
    Stream<Read> here;
    if (plan instanceof Filter filter && filter.child().children().isEmpty()) {
      here =
          readOf(
              target,
              filter.child(),
              () ->
                  Conditions.implied(
                      Conditions.withNamesOf(
                          Scala.list(filter.child().output()), filter.condition())))
              .stream();
    } else {
      here =
          Stream.concat(
              readOf(target, plan, List::of).stream(),
              Scala.list(plan.children()).stream().flatMap(child -> readsIn(target, child)));
    }
    return Stream.concat(
        here,
        Scala.list(plan.subqueries()).stream().flatMap(subquery -> readsIn(target, subquery)));
  }

  /**
   * A filter above a search, or above a pushed limit, does not bound the rows that were looked at.
   */
  private static Optional<Read> readOf(
      LoadedTable target, LogicalPlan leaf, Supplier<List<Predicate>> above) {
    if (leaf instanceof DataSourceV2Relation relation && isOf(target, relation)) {
      boolean searches =
          SearchSettings.ALL.stream()
              .flatMap(Setting::spellings)
              .anyMatch(relation.options()::containsKey);
      return Optional.of(
          searches
              ? new Read(List.of(), null)
              : new Read(above.get(), ScanHints.of(relation.options()).relevant()));
    }
    // A subquery has been optimized to its end, and so has its scan.
    if (leaf instanceof DataSourceV2ScanRelation read && isOf(target, read.relation())) {
      List<Predicate> pushed = read.scan() instanceof LanceScan scan ? scan.pushed() : List.of();
      return Optional.of(
          new Read(
              read.scan() instanceof TableScan
                  ? Stream.concat(pushed.stream(), above.get().stream()).toList()
                  : pushed,
              null));
    }
    return Optional.empty();
  }

  private static boolean isOf(LoadedTable target, DataSourceV2Relation relation) {
    return LoadedTable.of(relation).filter(target::isSameLoad).isPresent();
  }
}
