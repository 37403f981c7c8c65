package dev.sparklance.engine.index;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.scan.ScanRequest;
import dev.sparklance.filter.Filter;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * Rows whose keys are sorted in memory at once. lance-core's own spilling fails on long keys, and
 * whenever tasks compete for the one pool that it has for all of them.
 *
 * @param from the offset at which it starts, if it is cut from one fragment
 * @param to the offset before which it ends
 */
record SortRun(List<Integer> fragments, long from, long to) {
  private static final long MAX_BYTES = 64 << 20;

  /** A row id, and a number or the offset of a longer key. */
  private static final int BYTES_PER_ROW = 24;

  private static final long END = 1L << 32;
  private static final int BATCH_ROWS = 8192;
  private static final List<String> ADDRESS = List.of(ColumnNames.ROW_ADDRESS);

  /** The size of a fragment's keys, and the offsets that cut them into runs. */
  private static final class Keys {
    final List<Long> cuts = new ArrayList<>(List.of(0L));
    long bytes;

    void add(long offset, long size) {
      if (bytes >= cuts.size() * MAX_BYTES) {
        cuts.add(offset);
      }
      bytes += size;
    }
  }

  /** Packs small fragments together, and cuts large ones if that is allowed. */
  static List<SortRun> plan(
      Snapshot snapshot, List<String> column, List<Integer> fragments, boolean mayCut) {
    Map<Integer, Keys> sizes = measure(snapshot, column, fragments);
    List<SortRun> runs = new ArrayList<>();
    List<Integer> packed = new ArrayList<>();
    long bytes = 0;
    for (int fragment : fragments) {
      Keys keys = sizes.getOrDefault(fragment, new Keys());
      if (mayCut && keys.cuts.size() > 1) {
        keys.cuts.add(END);
        for (int i = 1; i < keys.cuts.size(); i++) {
          runs.add(new SortRun(List.of(fragment), keys.cuts.get(i - 1), keys.cuts.get(i)));
        }
        continue;
      }
      if (packed.isEmpty() || bytes + keys.bytes > MAX_BYTES) {
        packed = new ArrayList<>();
        runs.add(new SortRun(packed, 0, END));
        bytes = 0;
      }
      packed.add(fragment);
      bytes += keys.bytes;
    }
    return runs;
  }

  boolean isCut() {
    return to - from < END;
  }

  /** The keys and row ids of a run that is cut, in the order of a btree. */
  ScanRequest sorted(List<String> column) {
    long first = DataFragment.address(fragments.get(0), 0);
    Filter addresses = Filter.addresses(first + from, first + to);
    return ScanRequest.of(
            List.of(column, List.of(ColumnNames.ROW_ID)), Optional.of(fragments), BATCH_ROWS)
        .where(addresses, false)
        .sortedBy(new ScanRequest.Ordering(ScanRequest.projected(column), true, true));
  }

  /** Strings and binaries are read, since neither a file's size nor a sample bounds theirs. */
  private static Map<Integer, Keys> measure(
      Snapshot snapshot, List<String> column, List<Integer> fragments) {
    Map<Integer, Keys> sizes = new HashMap<>();
    ArrowType type = snapshot.schema().find(column).orElseThrow().getType();
    if (!type.getTypeID().name().matches("(Large)?(Utf8|Binary)")) {
      long width = type instanceof ArrowType.FixedSizeBinary fixed ? fixed.getByteWidth() : 0;
      Map<Integer, DataFragment> byId = snapshot.fragmentsById();
      for (int fragment : fragments) {
        Keys keys = sizes.computeIfAbsent(fragment, unused -> new Keys());
        long rows = Objects.requireNonNull(byId.get(fragment)).storedRows();
        for (long offset = 0; offset < rows; offset += BATCH_ROWS) {
          keys.add(offset, Math.min(BATCH_ROWS, rows - offset) * (BYTES_PER_ROW + width));
        }
      }
      return sizes;
    }
    ScanRequest request =
        ScanRequest.of(List.of(column, ADDRESS), Optional.of(fragments), BATCH_ROWS);
    try (Batches batches = Batches.scan(snapshot, request)) {
      while (batches.next()) {
        UInt8Vector addresses = (UInt8Vector) batches.vector(ADDRESS);
        VariableWidthFieldVector values = (VariableWidthFieldVector) batches.vector(column);
        for (int row = 0; row < batches.rows(); row++) {
          long address = addresses.get(row);
          sizes
              .computeIfAbsent(DataFragment.idOf(address), unused -> new Keys())
              .add(address % END, (long) BYTES_PER_ROW + values.getValueLength(row));
        }
      }
    }
    return sizes;
  }
}
