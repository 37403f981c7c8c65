package dev.sparklance.scan;

import dev.sparklance.commit.conflict.ReadSet;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** The rows that pass the filters which a query offered to any of its scans of a table. */
final class ScannedRows implements ReadSet {
  private final TableState table;
  private final List<RowFinder> finders = new ArrayList<>();

  ScannedRows(TableState table) {
    this.table = table;
  }

  @Override
  public long countIn(Snapshot snapshot, List<DataFragment> fragments) {
    return count(snapshot, fragments, Optional.empty());
  }

  @Override
  public boolean isRewrittenIn(Snapshot before, Snapshot after, int fragmentId) {
    RoaringBitmap offsets = RewrittenRows.between(before, after, fragmentId, table.options());
    return Stream.of(before, after)
        .anyMatch(
            version ->
                count(
                        version,
                        List.of(Objects.requireNonNull(version.fragmentsById().get(fragmentId))),
                        Optional.of(offsets))
                    > 0);
  }

  private long count(
      Snapshot snapshot, List<DataFragment> fragments, Optional<RoaringBitmap> offsets) {
    if (finders.isEmpty()) {
      table.scans().forEach(offered -> finders.add(new RowFinder(table, offered)));
    }
    return finders.stream()
        .mapToLong(finder -> finder.countAtLeast(snapshot, fragments, offsets))
        .sum();
  }
}
