package dev.sparklance.scan.plan;

import dev.sparklance.filter.Bounds;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.KnownRows;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.statistics.TableStatistics;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * MIN, MAX and counts, as far as statistics answer them. They can be grouped by columns that are
 * constant in each fragment, if that leaves nothing to read.
 *
 * @param known a row of keys and measures for each group, over the fragments that need no read
 * @param unknown the fragments that do
 */
public record StatisticsAggregation(
    ReadSpec rows,
    List<FilterColumn> keys,
    List<Measure> measures,
    List<@Nullable Object[]> known,
    List<DataFragment> unknown) {

  /** Nothing unless they spare enough reading. */
  public static Optional<StatisticsAggregation> of(ReadSpec rows, Aggregation aggregation) {
    if (!rows.snapshot().capabilities().countsLiveRows()
        || !rows.options().get(Settings.USE_STATISTICS)) {
      return Optional.empty();
    }
    Function<Expression, Optional<FilterColumn>> columns =
        expression ->
            expression instanceof NamedReference name && name.fieldNames().length == 1
                ? FilterColumn.bounded(
                    rows.snapshot().schema(), List.of(name.fieldNames()), rows.options())
                : Optional.empty();
    List<FilterColumn> keys =
        Arrays.stream(aggregation.groupByExpressions())
            .flatMap(key -> columns.apply(key).stream())
            .filter(key -> equalsAsObject(key.type()))
            .toList();
    List<Measure> measures =
        Arrays.stream(aggregation.aggregateExpressions())
            .flatMap(function -> Measure.of(function, columns).stream())
            .toList();
    if (keys.size() < aggregation.groupByExpressions().length
        || measures.size() < aggregation.aggregateExpressions().length) {
      return Optional.empty();
    }
    return new StatisticsAggregation(rows, keys, measures, new ArrayList<>(), new ArrayList<>())
        .answer();
  }

  public boolean isFinal() {
    return unknown.isEmpty();
  }

  /** The names of the columns that it is computed from. */
  public Set<String> columns() {
    return Stream.concat(
            keys.stream(),
            measures.stream().flatMap(measure -> Stream.ofNullable(measure.column())))
        .map(column -> column.path().get(0))
        .collect(Collectors.toSet());
  }

  public StructType result() {
    return new StructType(
        Stream.concat(
                keys.stream()
                    .map(key -> DataTypes.createStructField(key.path().get(0), key.type(), true)),
                measures.stream()
                    .map(
                        measure ->
                            DataTypes.createStructField(
                                measure.toString(), measure.type(), measure.initial() == null)))
            .toArray(StructField[]::new));
  }

  /** The answer, if it is final. */
  public Scan toScan() {
    return new KnownRows(
        result(),
        known.stream().map(GenericInternalRow::new).toArray(InternalRow[]::new),
        "Lance version %d, %s from statistics".formatted(rows.snapshot().version(), measures));
  }

  private Optional<StatisticsAggregation> answer() {
    Skipping skipping = new Skipping(rows);
    TableStatistics statistics = TableStatistics.of(rows.snapshot());
    Map<List<@Nullable Object>, List<DataFragment>> groups = new LinkedHashMap<>();
    if (keys.isEmpty()) {
      groups.put(List.of(), new ArrayList<>());
    }
    for (DataFragment fragment : skipping.fragments()) {
      List<Bounds> key = keys.stream().map(statistics.in(fragment)).toList();
      if (!key.stream().allMatch(Bounds::isConstant)
          || !(keys.isEmpty() || skipping.allRowsPass(fragment))) {
        return Optional.empty();
      } else if (fragment.liveRows() > 0) {
        groups
            .computeIfAbsent(
                key.stream().<@Nullable Object>map(Bounds::min).toList(),
                unused -> new ArrayList<>())
            .add(fragment);
      }
    }
    groups.forEach(
        (key, fragments) ->
            known.add(ArrayUtils.addAll(key.toArray(), measure(fragments, skipping, statistics))));
    long unread = DataFragment.liveRows(unknown);
    long spared = skipping.rows() - unread;
    // Our reader takes a few times as long for a row as Spark's own aggregation.
    return Optional.of(this)
        .filter(
            unused ->
                isFinal()
                    || (keys.isEmpty()
                        && spared > 0
                        && unread <= Math.max(spared, rows.costs().largeTableRows())));
  }

  private @Nullable Object[] measure(
      List<DataFragment> fragments, Skipping skipping, TableStatistics statistics) {
    List<DataFragment> passing = fragments.stream().filter(skipping::allRowsPass).toList();
    Set<Integer> toRead = new HashSet<>();
    List<List<DataFragment>> answering = new ArrayList<>();
    for (Measure measure : measures) {
      List<DataFragment> answered =
          passing.stream().filter(fragment -> measure.isKnown(fragment, statistics)).toList();
      RoaringBitmap done = RoaringBitmap.bitmapOf(DataFragment.ids(answered));
      fragments.stream()
          .filter(fragment -> !done.contains(fragment.id()))
          .filter(mayMatter(measure, passing, total(measure, answered, statistics), statistics))
          .forEach(fragment -> toRead.add(fragment.id()));
      answering.add(answered);
    }
    fragments.stream().filter(fragment -> toRead.contains(fragment.id())).forEach(unknown::add);
    return IntStream.range(0, measures.size())
        .<@Nullable Object>mapToObj(
            i ->
                total(
                    measures.get(i),
                    answering.get(i).stream()
                        .filter(fragment -> !toRead.contains(fragment.id()))
                        .toList(),
                    statistics))
        .toArray();
  }

  /**
   * An extreme lies in no fragment whose bounds are behind {@code best}, or behind a value that
   * some row is certain to reach.
   */
  private static Predicate<DataFragment> mayMatter(
      Measure measure,
      List<DataFragment> passing,
      @Nullable Object best,
      TableStatistics statistics) {
    FilterColumn column = measure.column();
    if (column == null || measure.kind() == Measure.Kind.COUNT) {
      return fragment -> true;
    }
    Ranking ranking = new Ranking(statistics, column, measure.kind() == Measure.Kind.MIN);
    Optional<Object> reached = ranking.reachedBy(1, passing, false);
    return fragment ->
        (best == null || ranking.mayBeat(fragment, best))
            && (reached.isEmpty() || ranking.mayReach(fragment, reached.get()));
  }

  private static @Nullable Object total(
      Measure measure, List<DataFragment> fragments, TableStatistics statistics) {
    Object total = measure.initial();
    for (DataFragment fragment : fragments) {
      total = measure.merge(total, measure.valueIn(fragment, statistics));
    }
    return total;
  }

  private static boolean equalsAsObject(DataType type) {
    return !(type instanceof FloatType
        || type instanceof DoubleType
        || type instanceof BinaryType
        || (type instanceof StringType text && !text.supportsBinaryEquality()));
  }
}
