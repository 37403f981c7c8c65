package dev.sparklance.scan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.ScanRequest;
import dev.sparklance.filter.LanceFilter;
import dev.sparklance.option.Options;
import dev.sparklance.table.ColumnNames;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * What to read from each split of a version.
 *
 * @param columns stored and metadata columns, with structs cut down to the fields wanted
 * @param filter in Lance's SQL
 * @param limit the most rows wanted from one split. With an {@code order}, its first so many are
 *     among those returned, and the caller sorts them.
 * @param rechecked whether the caller applies the filter too, so that it may be skipped
 */
public record ReadSpec(
    Snapshot snapshot,
    StructType columns,
    @Nullable String filter,
    List<ScanRequest.Ordering> order,
    long limit,
    Options options,
    boolean rechecked)
    implements Serializable {
  public static final long NO_LIMIT = Long.MAX_VALUE;

  public ReadSpec(
      Snapshot snapshot,
      StructType columns,
      @Nullable String filter,
      List<ScanRequest.Ordering> order,
      long limit,
      Options options) {
    this(snapshot, columns, filter, order, limit, options, filter == null);
  }

  /** All rows of these columns. */
  public static ReadSpec of(Snapshot snapshot, StructType columns, Options options) {
    return new ReadSpec(snapshot, columns, null, List.of(), NO_LIMIT, options);
  }

  /** This read, of other columns, by a caller that does not check its filter. */
  public ReadSpec selecting(StructType others) {
    return new ReadSpec(snapshot, others, filter, order, limit, options);
  }

  /** This read, of only the rows that also pass these filters. */
  public ReadSpec where(List<LanceFilter> filters) {
    if (filters.isEmpty()) {
      return this;
    }
    String added = LanceFilter.allOf(filters).sql();
    return new ReadSpec(
        snapshot,
        columns,
        filter == null ? added : filter + " AND " + added,
        order,
        limit,
        options,
        rechecked && LanceFilter.areRechecked(filters));
  }

  /** Whether the filter or the order may use the column at a path, or a field of it. */
  public boolean tests(List<String> path) {
    return (filter != null && filter.contains(ColumnNames.quote(path)))
        || order.stream().anyMatch(each -> path.equals(List.of(each.column())));
  }

  /**
   * Whether Lance picks or orders rows, so that a row's place in the result is not its position.
   */
  public boolean isSelective() {
    return filter != null || !order.isEmpty();
  }
}
