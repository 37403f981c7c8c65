package dev.sparklance.scan;

import dev.sparklance.commit.change.Deletions;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.RowRefs;
import dev.sparklance.filter.Filter;
import dev.sparklance.filter.FilterTranslator;
import dev.sparklance.filter.RowCondition;
import dev.sparklance.filter.SqlCondition;
import dev.sparklance.option.Options;
import dev.sparklance.scan.plan.ConstantCondition;
import dev.sparklance.scan.plan.FragmentSummary;
import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.scan.plan.Skipping;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.RowFetcher;
import dev.sparklance.scan.task.SplitReader;
import dev.sparklance.spark.Cluster;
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
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the rows that satisfy predicates: Lance narrows them down, and Spark's own code decides.
 */
public final class RowFinder implements Serializable {
  private static final long serialVersionUID = 1;

  private static final int MOST_FETCHED_ROWS = 10_000;

  private final StructType columns;
  private final RowCondition condition;
  private final Filter filter;
  private final boolean filterDecides;
  private final Options options;

  /** Predicates that cannot be evaluated, such as those on metadata columns, are left out. */
  public RowFinder(TableState table, List<Predicate> offered) {
    this(table, new StatementContext.Read(offered, null));
  }

  RowFinder(TableState table, StatementContext.Read read) {
    this(
        table,
        read.predicates(),
        read.condition() == null,
        columnsOf(table, read),
        columns -> {
          RowCondition passes = RowCondition.of(usable(table, read.predicates()), columns);
          return read.condition() == null
              ? passes
              : passes.and(RowCondition.of(read.condition(), columns));
        });
  }

  public RowFinder(TableState table, SqlCondition condition) {
    this(
        table,
        condition.predicates(),
        condition.isOnlyPredicates(),
        condition.columnsOf(table.columns()),
        condition::on);
  }

  /** {@code offeredAll} says whether the predicates are the whole condition. */
  private RowFinder(
      TableState table,
      List<Predicate> offered,
      boolean offeredAll,
      StructType needed,
      Function<StructType, RowCondition> decider) {
    columns = needed.add(ColumnNames.ROW_ADDRESS, DataTypes.LongType, false);
    condition = decider.apply(columns);
    options = table.options();
    FilterTranslator translator = new FilterTranslator(table.snapshot().metadata(), options);
    List<Predicate> usable = usable(table, offered);
    filter = translator.narrowing(usable);
    filterDecides =
        offeredAll
            && usable.size() == offered.size()
            && usable.stream().allMatch(translator::isComplete);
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

  private ReadSpec spec(Snapshot snapshot) {
    return ReadSpec.of(snapshot, columns, options).narrowedBy(filter);
  }

  /** The fragments that may hold a match, as far as statistics tell. */
  public List<DataFragment> fragments(Snapshot snapshot) {
    Function<DataFragment, Optional<Boolean>> verdict = onConstants(snapshot);
    return new Skipping(spec(snapshot))
        .fragments().stream().filter(fragment -> verdict.apply(fragment).orElse(true)).toList();
  }

  /** All matches. A job reads the fragments for which statistics do not tell. */
  public Deletions findAll(Snapshot snapshot) {
    Skipping skipping = new Skipping(spec(snapshot));
    Function<DataFragment, Optional<Boolean>> verdict = onConstants(snapshot);
    Deletions matches = new Deletions();
    RoaringBitmap undecided = new RoaringBitmap();
    if (!snapshot.capabilities().countsLiveRows()) {
      return find(snapshot, spec(snapshot));
    }
    for (DataFragment fragment : fragments(snapshot)) {
      if ((filterDecides && skipping.allRowsPass(fragment))
          || verdict.apply(fragment).isPresent()) {
        matches.addWhole(fragment);
      } else {
        undecided.add(fragment.id());
      }
    }
    matches.addAll(find(snapshot, spec(snapshot).within(undecided)));
    return matches;
  }

  private Deletions find(Snapshot snapshot, ReadSpec read) {
    Deletions matches = new Deletions();
    Cluster.map(
            new ScanPlanner(read).plan(),
            split -> {
              Deletions found = new Deletions();
              find(snapshot, split, found::add);
              return found;
            })
        .forEach(matches::addAll);
    return matches;
  }

  private Function<DataFragment, Optional<Boolean>> onConstants(Snapshot snapshot) {
    Optional<ConstantCondition> constants =
        ConstantCondition.of(
            snapshot,
            options,
            new StructType(Arrays.copyOf(columns.fields(), columns.size() - 1)),
            condition);
    return fragment -> constants.flatMap(each -> each.decide(fragment));
  }

  private void find(Snapshot snapshot, Split split, LongConsumer addresses) {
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

  /** Counts the matches in some fragments, and the rows on which the predicates fail. */
  long countAtLeast(Snapshot snapshot, List<DataFragment> fragments) {
    return columns.size() == 1
        ? DataFragment.liveRows(fragments)
        : count(visitor -> scan(snapshot, fragments, visitor));
  }

  /** The same, at some offsets of one fragment. */
  long countAtLeast(Snapshot snapshot, DataFragment fragment, RoaringBitmap offsets) {
    if (columns.size() == 1) {
      return offsets.getLongCardinality();
    }
    return count(
        visitor ->
            fewRows(snapshot, FragmentSummary.of(fragment), offsets)
                .ifPresentOrElse(
                    rows ->
                        new RowFetcher(ReadSpec.of(snapshot, columns, options))
                            .forEachRow(rows, visitor),
                    () ->
                        scan(
                            snapshot,
                            List.of(fragment),
                            row -> {
                              if (offsets.contains((int) row.getLong(columns.size() - 1))) {
                                visitor.accept(row);
                              }
                            })));
  }

  private long count(Consumer<Consumer<InternalRow>> rows) {
    var matches = condition.compile();
    LongAdder count = new LongAdder();
    rows.accept(
        row -> {
          try {
            count.add(matches.test(row) ? 1 : 0);
          } catch (RuntimeException e) {
            count.increment();
          }
        });
    return count.sum();
  }

  private void scan(
      Snapshot snapshot, List<DataFragment> fragments, Consumer<InternalRow> visitor) {
    ReadSpec spec = spec(snapshot);
    new ScanPlanner(spec)
        .planFragments(fragments)
        .forEach(split -> SplitReader.forEachRow(spec, split, visitor));
  }

  /** A scan would take as long as a rival's small change, so a commit would never catch up. */
  private static Optional<RowRefs> fewRows(
      Snapshot snapshot, FragmentSummary fragment, RoaringBitmap offsets) {
    if (offsets.getCardinality() > MOST_FETCHED_ROWS
        || !snapshot.capabilities().canReadParts()
        || !fragment.knowsDeletions(snapshot)) {
      return Optional.empty();
    }
    return Optional.of(
        RowRefs.at(
            RoaringBitmap.andNot(offsets, fragment.deleted(snapshot)).stream()
                .mapToLong(offset -> DataFragment.address(fragment.id(), offset))
                .toArray()));
  }
}
