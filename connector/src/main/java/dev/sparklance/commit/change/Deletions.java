package dev.sparklance.commit.change;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.table.DataFragment;
import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;
import org.roaringbitmap.RoaringBitmap;

/** Rows to delete: a bitmap of offsets for each fragment. */
public final class Deletions implements Serializable {
  private static final long serialVersionUID = 1;

  private final TreeMap<Integer, RoaringBitmap> offsets = new TreeMap<>();

  /** Every row of a version. */
  public static Deletions ofAll(Snapshot snapshot) {
    Deletions all = new Deletions();
    snapshot
        .fragments()
        .forEach(
            fragment ->
                all.offsets.put(
                    fragment.id(), RoaringBitmap.bitmapOfRange(0, fragment.storedRows())));
    return all;
  }

  public void add(long rowAddress) {
    offsets
        .computeIfAbsent(DataFragment.idOf(rowAddress), id -> new RoaringBitmap())
        .add((int) rowAddress);
  }

  public void addAll(Deletions other) {
    other.offsets.forEach(
        (id, rows) -> offsets.computeIfAbsent(id, unused -> new RoaringBitmap()).or(rows));
  }

  public long count() {
    return offsets.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
  }

  Map<Integer, RoaringBitmap> byFragment() {
    return offsets;
  }
}
