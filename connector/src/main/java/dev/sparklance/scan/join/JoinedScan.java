package dev.sparklance.scan.join;

import dev.sparklance.filter.Filter;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.filter.FilterTranslator;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.JoinHints;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.ScanHints;
import dev.sparklance.scan.TableScan;
import dev.sparklance.scan.plan.ColumnEstimates;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.plan.Skipping;
import dev.sparklance.scan.task.BatchSizer;
import dev.sparklance.spark.Conditions;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import dev.sparklance.statistics.TableStatistics;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.connector.read.colstats.ColumnStatistics;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.StructType;

/**
 * A Lance table in a plan that has joins, with the keys that the other tables have given it so far.
 */
final class JoinedScan {
  private final Function<JoinHints, LogicalPlan> narrowing;
  private final FilterTranslator translator;
  private final boolean selective;
  private final long rowBytes;

  /** Whether it knows all of the condition above the table. */
  final boolean isExact;

  private ReadSpec rows;
  private Skipping skipping;
  private JoinHints hints = JoinHints.NONE;

  /** The part of the rows in its fragments that is thought to pass. */
  private double share = 1;

  private JoinedScan(ReadSpec read, boolean isExact, Function<JoinHints, LogicalPlan> narrowing) {
    rowBytes =
        read.snapshot().fragments().stream()
            .findFirst()
            .map(fragment -> BatchSizer.estimateWidth(read, fragment))
            .orElse(0L);
    rows = read.selecting(new StructType());
    this.isExact = isExact;
    this.narrowing = narrowing;
    translator = new FilterTranslator(rows.snapshot().metadata(), rows.options());
    skipping = new Skipping(rows);
    selective =
        rows.fragments() != null
            || !rows.joinKeys().keepsAll()
            || rows.filter().conjuncts().stream()
                .anyMatch(part -> !(part instanceof Filter.IsNull test && test.negated()));
  }

  /**
   * Nothing for any other leaf. A subquery has been optimized by now, and so has its scan.
   *
   * @param used the columns that the plan takes from it
   * @param conditions those that the plan applies to the leaf's rows
   */
  static Optional<JoinedScan> of(LogicalPlan leaf, AttributeSet used, List<Expression> conditions) {
    if (leaf instanceof DataSourceV2ScanRelation read && read.scan() instanceof TableScan scan) {
      return of(
          scan.spec(), leaf, conditions, keys -> Trees.replacing(read, scan, scan.joinedTo(keys)));
    } else if (leaf instanceof DataSourceV2Relation relation) {
      StructType columns =
          DataTypeUtils.fromAttributes(
              Scala.seq(Scala.list(leaf.output()).stream().filter(used::contains).toList()));
      ScanHints known = ScanHints.of(relation.options());
      return ScanHints.stateOf(relation)
          .flatMap(
              table ->
                  of(
                      ReadSpec.of(table.snapshot(), columns, table.options())
                          .within(known.fragments())
                          .where(known.narrowing()),
                      leaf,
                      conditions,
                      keys ->
                          ScanHints.change(
                              relation, hints -> hints.joinedTo(table.snapshot(), keys))));
    }
    return Optional.empty();
  }

  private static Optional<JoinedScan> of(
      ReadSpec read,
      LogicalPlan leaf,
      List<Expression> conditions,
      Function<JoinHints, LogicalPlan> narrowing) {
    if (!read.options().get(Settings.JOIN_FILTERS)
        || !read.options().get(Settings.PUSHDOWN)
        || !read.snapshot().capabilities().canFilter()) {
      return Optional.empty();
    }
    FilterTranslator translator = new FilterTranslator(read.snapshot().metadata(), read.options());
    List<FilterTranslator.Translation> parts =
        conditions.stream()
            .flatMap(
                part ->
                    Conditions.toPredicate(Conditions.withNamesOf(Scala.list(leaf.output()), part))
                        .flatMap(translator::translate)
                        .stream())
            .limit(CostModel.MOST_FILTERS)
            .toList();
    boolean exact =
        parts.stream().filter(FilterTranslator.Translation::complete).count() == conditions.size();
    return Optional.of(
        new JoinedScan(
            read.where(
                Filter.allOf(parts.stream().map(FilterTranslator.Translation::filter).toList())),
            exact,
            keys -> keys.equals(JoinHints.NONE) ? leaf : narrowing.apply(keys)));
  }

  /**
   * Nothing unless the table has the column in the type that the plan expects, and keys can filter
   * it.
   */
  Optional<FilterColumn> column(Attribute column) {
    return translator
        .keyColumn(column.name())
        .filter(found -> found.type().equals(column.dataType()));
  }

  ReadSpec rows() {
    return rows;
  }

  /** Whether anything leaves out some of the table's rows. */
  boolean isFiltered() {
    return selective || !hints.keys().keepsAll();
  }

  /** Whether all that filters it are keys for this column. */
  boolean isFilteredOnlyBy(FilterColumn column) {
    return !selective && hints.keys().columns().allMatch(column::equals);
  }

  boolean hasKeysFor(FilterColumn column) {
    return hints.keys().columns().anyMatch(column::equals);
  }

  double estimatedRows() {
    return share * skipping.rows();
  }

  /** What reading its keys costs, in rows. */
  double readingCost() {
    return skipping.rows()
        + rows.costs().rowsPerOpening(rows.snapshot(), skipping.fragments().size());
  }

  /** The most that keys could save, in the same unit. */
  double saving() {
    return Math.max(CostModel.ROWS_PER_JOINED_ROW, rowBytes / CostModel.LEAST_ROW_BYTES)
            * estimatedRows()
        + readingCost();
  }

  /** Whether keys for a column could spare it more than a look at narrow rows. */
  boolean gainsMuchBy(FilterColumn column) {
    return rowBytes > CostModel.NARROW_ROW_BYTES || hasIndexOn(column) || isSeparatedBy(column);
  }

  boolean hasIndexOn(FilterColumn column) {
    return rows.snapshot().hasLookupIndex(column.path().get(0));
  }

  ColumnStatistics estimate(FilterColumn column) {
    return ColumnEstimates.of(rows, skipping, column);
  }

  /** Whether some of its fragments have none of the values that others have in a column. */
  boolean isSeparatedBy(FilterColumn column) {
    return TableStatistics.of(rows.snapshot(), rows.options()).separates(column);
  }

  void hasRows(long count) {
    share = (double) count / Math.max(1, skipping.rows());
  }

  /** {@code passing} is the part of its rows that the test is thought to keep. */
  void narrow(Filter test, double passing) {
    double left = estimatedRows() * passing;
    hints = hints.and(test);
    rows = rows.joinedTo(test);
    skipping = new Skipping(rows);
    share = Math.min(1, left / Math.max(1, skipping.rows()));
  }

  /** Spark's own runtime filter on this column would add nothing. */
  void settle(FilterColumn column) {
    hints = hints.settling(column.path().get(0));
  }

  LogicalPlan toPlan() {
    return narrowing.apply(hints);
  }
}
