package dev.sparklance.engine.scan;

import dev.sparklance.filter.Filter;
import dev.sparklance.table.ColumnNames;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * One pass of Lance's scanner.
 *
 * @param columns paths through structs; each comes back as one flat column
 * @param fragments the ids to read, or nothing for all
 * @param offset rows to pass over; with a filter, it counts matches
 * @param withDeleted whether deleted rows come too, and count like any other
 */
public record ScanRequest(
    List<List<String>> columns,
    Optional<List<Integer>> fragments,
    Filter filter,
    List<Ordering> order,
    long offset,
    OptionalLong limit,
    Tuning tuning,
    boolean withDeleted) {

  /** The live rows of some fragments, or of all, read without an index. */
  public static ScanRequest of(
      List<List<String>> columns, Optional<List<Integer>> fragments, int batchRows) {
    return new ScanRequest(
        columns,
        fragments,
        Filter.all(),
        List.of(),
        0,
        OptionalLong.empty(),
        new Tuning(batchRows, false),
        false);
  }

  public ScanRequest where(Filter rows, boolean useIndex) {
    return new ScanRequest(
        columns,
        fragments,
        rows,
        order,
        offset,
        limit,
        new Tuning(tuning.batchRows(), useIndex),
        withDeleted);
  }

  public ScanRequest sortedBy(Ordering column) {
    return new ScanRequest(
        columns, fragments, filter, List.of(column), offset, limit, tuning, withDeleted);
  }

  public ScanRequest includingDeleted(boolean included) {
    return new ScanRequest(columns, fragments, filter, order, offset, limit, tuning, included);
  }

  public ScanRequest limitedTo(OptionalLong rows) {
    return new ScanRequest(columns, fragments, filter, order, offset, rows, tuning, withDeleted);
  }

  /** A top-level column to sort by. */
  public record Ordering(String column, boolean ascending, boolean nullsFirst)
      implements Serializable {
    @Override
    public String toString() {
      return column
          + (ascending ? " ASC" : " DESC")
          + (nullsFirst ? " NULLS FIRST" : " NULLS LAST");
    }
  }

  /** What changes a scan's cost and not its rows. */
  public record Tuning(int batchRows, boolean useIndex) {}

  /** A path as it is projected, and named in the result. */
  public static String projected(List<String> path) {
    return path.size() == 1 ? path.get(0) : ColumnNames.quote(path);
  }
}
