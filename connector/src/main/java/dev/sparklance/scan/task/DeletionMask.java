package dev.sparklance.scan.task;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.plan.FragmentSlice;
import dev.sparklance.scan.plan.FragmentSummary;
import dev.sparklance.scan.vector.SelectedColumn;
import dev.sparklance.table.DataFragment;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * Leaves out deleted rows after a scan. Lance goes through all offsets of a fragment that has even
 * one, and then decodes each run of live rows apart, which takes up to five times as long.
 */
public final class DeletionMask {

  private final Snapshot snapshot;
  private final Map<Integer, FragmentSummary> fragments = new HashMap<>();
  private int fragment = -1;
  private BitSet deleted = new BitSet();

  private DeletionMask(Snapshot snapshot, List<FragmentSummary> masked) {
    this.snapshot = snapshot;
    masked.forEach(each -> fragments.put(each.id(), each));
  }

  /** Nothing where Lance had better do the masking. */
  public static Optional<DeletionMask> of(ReadSpec spec, List<FragmentSlice> slices) {
    List<FragmentSummary> masked = masked(slices);
    return (pays(spec, masked) && isPossible(spec, masked)) || isRequired(spec, slices)
        ? Optional.of(new DeletionMask(spec.snapshot(), masked))
        : Optional.empty();
  }

  /** Whether Lance's own masking would take too much memory. */
  static boolean isRequired(ReadSpec spec, List<FragmentSlice> slices) {
    List<FragmentSummary> masked = masked(slices);
    long most = spec.costs().mostGaps() / Math.max(1, spec.columns().size());
    return masked.stream()
                .mapToLong(each -> Math.min(each.liveRows(), each.storedRows() - each.liveRows()))
                .sum()
            > most
        && isPossible(spec, masked)
        && masked.stream().mapToLong(each -> gaps(each.deleted(spec.snapshot()))).sum() > most;
  }

  private static long gaps(RoaringBitmap deleted) {
    return RoaringBitmap.andNotCardinality(deleted, RoaringBitmap.addOffset(deleted, 1));
  }

  private static List<FragmentSummary> masked(List<FragmentSlice> slices) {
    return slices.stream()
        .map(FragmentSlice::fragment)
        .filter(FragmentSummary::hasDeletions)
        .toList();
  }

  private static boolean isPossible(ReadSpec spec, List<FragmentSummary> masked) {
    return spec.snapshot().capabilities().canReadParts()
        && masked.stream().allMatch(each -> each.knowsDeletions(spec.snapshot()));
  }

  private static boolean pays(ReadSpec spec, List<FragmentSummary> masked) {
    Snapshot snapshot = spec.snapshot();
    long cost =
        (spec.costs().maskOpenCost() + spec.costs().maskFileCost() * masked.size())
            * (snapshot.table().location().isLocal() ? 1 : CostModel.MASK_OBJECT_STORE_FACTOR);
    long stored = masked.stream().mapToLong(FragmentSummary::storedRows).sum();
    long gaps = stored - masked.stream().mapToLong(FragmentSummary::liveRows).sum();
    // Lance skips what it need not decode, which wins once most rows are gone.
    return stored + CostModel.GAP_COST * gaps * spec.columns().size() > cost
        && 2 * gaps < stored
        && spec.order().isEmpty()
        && !mayUseIndex(spec);
  }

  /** The second handle would load the index once more. */
  private static boolean mayUseIndex(ReadSpec spec) {
    return !spec.filter().keepsAll()
        && spec.options().get(Settings.USE_INDEX)
        && IndexEntry.all(spec.snapshot()).stream().map(IndexEntry::column).anyMatch(spec.tested());
  }

  boolean isLive(long address) {
    if (DataFragment.idOf(address) != fragment) {
      fragment = DataFragment.idOf(address);
      FragmentSummary masked = fragments.get(fragment);
      deleted = masked == null ? new BitSet() : BitSetUtil.bitsetOf(masked.deleted(snapshot));
    }
    return !deleted.get((int) address);
  }

  /** The live rows of a batch. */
  ColumnarBatch apply(ColumnarBatch rows, ColumnVector addresses) {
    int[] live = new int[rows.numRows()];
    int count = 0;
    for (int row = 0; row < live.length; row++) {
      live[count] = row;
      count += isLive(addresses.getLong(row)) ? 1 : 0;
    }
    return count == live.length ? rows : SelectedColumn.select(rows, live, count);
  }
}
