package dev.sparklance.scan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.filter.Filter;
import dev.sparklance.filter.FilterTranslator;
import dev.sparklance.filter.RowCondition;
import dev.sparklance.filter.SqlCondition;
import dev.sparklance.option.Options;
import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.SplitReader;
import dev.sparklance.spark.Scala;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the rows that satisfy predicates: Lance narrows them down, and Spark's own code decides.
 */
public final class RowFinder implements Serializable {
  private static final long serialVersionUID = 1;

  private static final int MOST_LISTED_OFFSETS = 10_000;

  private final StructType columns;
  private final RowCondition condition;
  private final Filter filter;
  private final Options options;

  /** Predicates that cannot be evaluated, such as those on metadata columns, are left out. */
  public RowFinder(TableState table, List<Predicate> offered) {
    this(table, new StatementContext.Read(offered, null));
  }

  RowFinder(TableState table, StatementContext.Read read) {
    this(
        table,
        read.predicates(),
        columnsOf(table, read),
        columns -> {
          RowCondition passes = RowCondition.of(usable(table, read.predicates()), columns);
          return read.condition() == null
              ? passes
              : passes.and(RowCondition.of(read.condition(), columns));
        });
  }

  public RowFinder(TableState table, SqlCondition condition) {
    this(table, condition.predicates(), condition.columnsOf(table.columns()), condition::on);
  }

  private RowFinder(
      TableState table,
      List<Predicate> offered,
      StructType needed,
      Function<StructType, RowCondition> decider) {
    columns = needed.add(ColumnNames.ROW_ADDRESS, DataTypes.LongType, false);
    condition = decider.apply(columns);
    options = table.options();
    filter =
        new FilterTranslator(table.snapshot().metadata(), options)
            .narrowing(usable(table, offered));
  }

  private static StructType columnsOf(TableState table, StatementContext.Read read) {
    Set<String> names =
        new HashSet<>(
            List.of(
                RowCondition.columnsOf(usable(table, read.predicates()), table.columns())
                    .fieldNames()));
    if (read.condition() != null) {
      Scala.list(read.condition().references().toSeq()).forEach(column -> names.add(column.name()));
    }
    return RowCondition.columnsNamed(names, table.columns());
  }

  private static List<Predicate> usable(TableState table, List<Predicate> offered) {
    Set<String> names = Set.of(table.columns().fieldNames());
    return offered.stream()
        .filter(RowCondition::canEvaluate)
        .filter(
            predicate ->
                Arrays.stream(predicate.references())
                    .allMatch(column -> names.contains(column.fieldNames()[0])))
        .toList();
  }

  public ReadSpec spec(Snapshot snapshot) {
    return ReadSpec.of(snapshot, columns, options).narrowedBy(filter);
  }

  /** Reports the address of each match in a split. */
  public void find(Snapshot snapshot, Split split, LongConsumer addresses) {
    var matches = condition.compile();
    SplitReader.forEachRow(
        spec(snapshot),
        split,
        row -> {
          if (matches.test(row)) {
            addresses.accept(row.getLong(columns.size() - 1));
          }
        });
  }

  /** Counts the matches, and the rows on which the predicates fail, at any or at some offsets. */
  long countAtLeast(
      Snapshot snapshot, List<DataFragment> fragments, Optional<RoaringBitmap> offsets) {
    if (columns.size() == 1) {
      return offsets
          .map(RoaringBitmap::getLongCardinality)
          .orElseGet(() -> DataFragment.liveRows(fragments));
    }
    var matches = condition.compile();
    LongAdder count = new LongAdder();
    ReadSpec spec =
        spec(snapshot)
            .narrowedBy(
                offsets
                    .filter(
                        few ->
                            few.getCardinality() <= MOST_LISTED_OFFSETS
                                && snapshot.capabilities().canFilter())
                    .map(Filter::offsets)
                    .orElse(Filter.all()));
    for (Split split : new ScanPlanner(spec).planFragments(fragments)) {
      SplitReader.forEachRow(
          spec,
          split,
          row -> {
            if (offsets.isPresent()
                && !offsets.get().contains((int) row.getLong(columns.size() - 1))) {
              return;
            }
            try {
              count.add(matches.test(row) ? 1 : 0);
            } catch (RuntimeException e) {
              count.increment();
            }
          });
    }
    return count.sum();
  }
}
