package dev.sparklance.scan;

import dev.sparklance.commit.conflict.FragmentDiff;
import dev.sparklance.commit.conflict.ReadSet;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.scan.plan.FragmentSummary;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.TableMetadata;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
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
    return finders().mapToLong(finder -> finder.countAtLeast(handle(version), fragments)).sum();
  }

  @Override
  public boolean isRewrittenIn(
      TableMetadata before, TableMetadata after, FragmentDiff.Pair fragment) {
    RoaringBitmap offsets =
        RewrittenRows.between(
            handle(before), handle(after), fragment.after().id(), table.options());
    return anyAt(before, fragment.before(), offsets) || anyAt(after, fragment.after(), offsets);
  }

  @Override
  public boolean isDeletedIn(
      TableMetadata before, TableMetadata after, FragmentDiff.Pair fragment) {
    FragmentSummary was = FragmentSummary.of(fragment.before());
    FragmentSummary is = FragmentSummary.of(fragment.after());
    if (!was.knowsDeletions(handle(before)) || !is.knowsDeletions(handle(after))) {
      return ReadSet.super.isDeletedIn(before, after, fragment);
    }
    return anyAt(
        before,
        fragment.before(),
        RoaringBitmap.andNot(is.deleted(handle(after)), was.deleted(handle(before))));
  }

  private Snapshot handle(TableMetadata version) {
    return Snapshot.of(table.snapshot().table(), version);
  }

  private boolean anyAt(TableMetadata version, DataFragment fragment, RoaringBitmap offsets) {
    return finders()
        .anyMatch(finder -> finder.countAtLeast(handle(version), fragment, offsets) > 0);
  }

  private Stream<RowFinder> finders() {

    if (finders.isEmpty()) {
      reads.forEach(read -> finders.add(new RowFinder(table, read)));
    }
    return finders.stream();
  }
}
