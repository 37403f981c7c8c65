package dev.sparklance.scan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.ScanRequest;
import dev.sparklance.filter.Filter;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.option.Options;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.schema.SparkTypes;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * What to read from each split of a version.
 *
 * @param columns stored and metadata columns, with structs cut down to the fields wanted
 * @param fragments the only ones whose rows are wanted, unless it is null. Splits have no others.
 * @param filterIsOptional whether the caller applies the filter too, so that a task may skip it
 * @param limit the most rows wanted from one split. With an {@code order}, the split's first rows
 *     in that order are among those returned, and the caller sorts them.
 * @param shortValues the bytes of the longest value in each string or binary column that is known
 *     to have only short ones. A task need not measure those.
 * @param joinKeys the {@link Filter.Among} tests that the rows must pass too, which lance-core
 *     cannot be given
 */
public record ReadSpec(
    Snapshot snapshot,
    StructType columns,
    @Nullable RoaringBitmap fragments,
    Filter filter,
    boolean filterIsOptional,
    List<ScanRequest.Ordering> order,
    long limit,
    Options options,
    Map<List<String>, Long> shortValues,
    Filter joinKeys)
    implements Serializable {
  public static final long NO_LIMIT = Long.MAX_VALUE;

  /** All rows of these columns. */
  public static ReadSpec of(Snapshot snapshot, StructType columns, Options options) {
    return new ReadSpec(
        snapshot,
        columns,
        null,
        Filter.all(),
        true,
        List.of(),
        NO_LIMIT,
        options,
        Map.of(),
        Filter.all());
  }

  /** This read, of other columns, by a caller that does not check its filter. */
  public ReadSpec selecting(StructType others) {
    return new ReadSpec(
        snapshot,
        others,
        fragments,
        filter,
        filter.keepsAll(),
        order,
        limit,
        options,
        shortValues,
        joinKeys);
  }

  /** This read, of other columns, among which are those that its caller tests. */
  public ReadSpec withColumns(StructType others) {
    return new ReadSpec(
        snapshot,
        others,
        fragments,
        filter,
        filterIsOptional,
        order,
        limit,
        options,
        shortValues,
        joinKeys);
  }

  /** This read, of only the rows that also pass a filter. */
  public ReadSpec where(Filter more) {
    return more.keepsAll()
        ? this
        : new ReadSpec(
            snapshot,
            columns,
            fragments,
            filter.and(more),
            false,
            order,
            limit,
            options,
            shortValues,
            joinKeys);
  }

  /** This read, which may leave out the rows that fail a filter. The caller checks them all. */
  public ReadSpec narrowedBy(Filter more) {
    return new ReadSpec(
        snapshot,
        columns,
        fragments,
        filter.and(more),
        filterIsOptional,
        order,
        limit,
        options,
        shortValues,
        joinKeys);
  }

  /** This read, of only the rows that may match a join's keys. Lance can take a list of them. */
  public ReadSpec joinedTo(Filter keys) {
    Map<Boolean, List<Filter>> parts =
        keys.conjuncts().stream()
            .collect(Collectors.partitioningBy(Filter.Among.class::isInstance));
    return where(Filter.allOf(parts.getOrDefault(false, List.of())))
        .withJoinKeys(joinKeys.and(Filter.allOf(parts.getOrDefault(true, List.of()))));
  }

  public ReadSpec withJoinKeys(Filter keys) {
    return new ReadSpec(
        snapshot,
        columns,
        fragments,
        filter,
        filterIsOptional,
        order,
        limit,
        options,
        shortValues,
        keys);
  }

  /** This read, of only the first rows of each split, in an order unless that is empty. */
  public ReadSpec first(long rows, List<ScanRequest.Ordering> inOrder) {
    return new ReadSpec(
        snapshot,
        columns,
        fragments,
        filter,
        filterIsOptional,
        inOrder,
        rows,
        options,
        shortValues,
        joinKeys);
  }

  /** This read, of only the rows in some fragments. Null stands for all. */
  public ReadSpec within(@Nullable RoaringBitmap ids) {
    return ids == null
        ? this
        : new ReadSpec(
            snapshot,
            columns,
            fragments == null ? ids : RoaringBitmap.and(fragments, ids),
            filter,
            filterIsOptional,
            order,
            limit,
            options,
            shortValues,
            joinKeys);
  }

  /**
   * This read, for fragments that have been chosen already, and in which only {@code left} need be
   * tested.
   */
  public ReadSpec testing(Filter left) {
    return new ReadSpec(
        snapshot,
        columns,
        null,
        left,
        filterIsOptional,
        order,
        limit,
        options,
        shortValues,
        joinKeys);
  }

  public ReadSpec withShortValues(Map<List<String>, Long> longest) {
    return new ReadSpec(
        snapshot,
        columns,
        fragments,
        filter,
        filterIsOptional,
        order,
        limit,
        options,
        longest,
        joinKeys);
  }

  /** Whether neither a filter nor a choice of fragments leaves out any row. */
  public boolean keepsAll() {
    return fragments == null && filter.keepsAll() && joinKeys.keepsAll();
  }

  public CostModel costs() {
    return CostModel.of(options);
  }

  /** Tells whether the filter or the order uses the column at a path, or a field of it. */
  public Predicate<List<String>> tested() {
    List<FilterColumn> filtered = filter.columns().distinct().toList();
    return path ->
        filtered.stream().anyMatch(column -> column.isWithin(path))
            || order.stream().anyMatch(each -> path.equals(List.of(each.column())));
  }

  /** The top-level columns that the filter tests. */
  public StructType filterColumns() {
    SparkTypes types = SparkTypes.of(options);
    return new StructType(
        filter
            .columns()
            .map(column -> column.path().subList(0, 1))
            .distinct()
            .flatMap(name -> snapshot.schema().find(name).stream())
            .map(types::field)
            .toArray(StructField[]::new));
  }

  /** The columns that are read, and then those that are only tested. */
  public StructType decodedColumns() {
    StructType all = columns;
    for (StructField tested : filterColumns().fields()) {
      all = all.getFieldIndex(tested.name()).isDefined() ? all : all.add(tested);
    }
    return all;
  }

  /**
   * Whether Lance picks or orders rows, so that a row's place in the result is not its position.
   */
  public boolean isSelective() {
    return !filter.keepsAll() || !order.isEmpty();
  }
}
