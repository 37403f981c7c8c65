package dev.sparklance.scan;

import dev.sparklance.commit.conflict.FragmentDiff;
import dev.sparklance.commit.conflict.ReadSet;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.scan.plan.FragmentSummary;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.TableMetadata;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/** The rows that pass the filters which a query offered to any of its scans of a table. */
final class ScannedRows implements ReadSet {
  private final TableState table;
  private final List<StatementContext.Read> reads;
  private final List<RowFinder> finders = new ArrayList<>();

  ScannedRows(TableState table, List<StatementContext.Read> reads) {
    this.table = table;
    this.reads = reads;
  }

  @Override
  public long countIn(TableMetadata version, List<DataFragment> fragments) {
    return count(handle(version), fragments, Optional.empty());
  }

  @Override
  public boolean isRewrittenIn(
      TableMetadata before, TableMetadata after, FragmentDiff.Pair fragment) {
    Optional<RoaringBitmap> offsets =
        Optional.of(
            RewrittenRows.between(
                handle(before), handle(after), fragment.after().id(), table.options()));
    return count(handle(before), List.of(fragment.before()), offsets) > 0
        || count(handle(after), List.of(fragment.after()), offsets) > 0;
  }

  @Override
  public boolean isDeletedIn(
      TableMetadata before, TableMetadata after, FragmentDiff.Pair fragment) {
    FragmentSummary was = FragmentSummary.of(fragment.before());
    FragmentSummary is = FragmentSummary.of(fragment.after());
    if (!was.knowsDeletions(handle(before)) || !is.knowsDeletions(handle(after))) {
      return ReadSet.super.isDeletedIn(before, after, fragment);
    }
    return count(
            handle(before),
            List.of(fragment.before()),
            Optional.of(
                RoaringBitmap.andNot(is.deleted(handle(after)), was.deleted(handle(before)))))
        > 0;
  }

  private Snapshot handle(TableMetadata version) {
    return Snapshot.of(table.snapshot().table(), version);
  }

  private long count(
      Snapshot snapshot, List<DataFragment> fragments, Optional<RoaringBitmap> offsets) {
    if (finders.isEmpty()) {
      reads.forEach(read -> finders.add(new RowFinder(table, read)));
    }
    return finders.stream()
        .mapToLong(finder -> finder.countAtLeast(snapshot, fragments, offsets))
        .sum();
  }
}
