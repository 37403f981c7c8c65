package dev.sparklance.engine.workaround;

import dev.sparklance.engine.Datasets;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.format.FragmentMessages;
import dev.sparklance.engine.format.Protobuf;
import dev.sparklance.engine.format.RowIdRuns;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.IntStream;
import org.lance.Dataset;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * Stable row ids that a fragment lists in runs whose ranges overlap, as it does once another client
 * has compacted updated rows. A search by index in lance-core 7 takes the gaps of one run for
 * deleted rows, and so loses the rows of the others. It is given each such list as a single run.
 */
public final class InterleavedRowIds {

  private enum Key {
    PRESENT,
    VIEW
  }

  private InterleavedRowIds() {}

  /** The dataset in which to search a version by index. */
  public static Dataset searchable(Snapshot snapshot, Datasets.Lease version) {
    return snapshot.capabilities().keepsRowIds()
            && snapshot.remember(
                Key.PRESENT, "open", unused -> arePresent(snapshot.manifest().message()))
        ? version.view(snapshot, Key.VIEW, InterleavedRowIds::joined)
        : version.dataset();
  }

  /** A manifest with the same row ids, in which no fragment's runs overlap. */
  public static UnknownFieldSet joined(UnknownFieldSet manifest) throws IOException {
    List<UnknownFieldSet> fragments = new ArrayList<>();
    for (UnknownFieldSet fragment : FragmentMessages.of(manifest)) {
      List<UnknownFieldSet> runs = runs(fragment);
      UnknownFieldSet safe =
          overlap(runs)
              ? Protobuf.with(fragment, FragmentMessages.ROW_IDS, RowIdRuns.asOneRun(runs))
              : fragment;
      fragments.add(safe);
    }
    return FragmentMessages.replace(manifest, fragments);
  }

  private static boolean arePresent(UnknownFieldSet manifest) throws IOException {
    for (UnknownFieldSet fragment : FragmentMessages.of(manifest)) {
      if (overlap(runs(fragment))) {
        return true;
      }
    }
    return false;
  }

  private static List<UnknownFieldSet> runs(UnknownFieldSet fragment) throws IOException {
    return RowIdRuns.of(Protobuf.child(fragment, FragmentMessages.ROW_IDS));
  }

  private static boolean overlap(List<UnknownFieldSet> runs) throws IOException {
    if (runs.size() < 2) {
      return false;
    }
    List<LongSummaryStatistics> ranges = new ArrayList<>();
    for (UnknownFieldSet run : runs) {
      ranges.add(RowIdRuns.boundsOf(run));
    }
    ranges.sort(Comparator.comparingLong(LongSummaryStatistics::getMin));
    return IntStream.range(1, ranges.size())
        .anyMatch(i -> ranges.get(i).getMin() <= ranges.get(i - 1).getMax());
  }
}
