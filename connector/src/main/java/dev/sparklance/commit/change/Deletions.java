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
  private long deletedBefore;

  /** Every row of a version. */
  public static Deletions ofAll(Snapshot snapshot) {
    Deletions all = new Deletions();
    snapshot.fragments().forEach(all::addWhole);
    return all;
  }

  /** Adds a fragment of which it has no row yet. */
  public void addWhole(DataFragment fragment) {
    offsets.put(fragment.id(), RoaringBitmap.bitmapOfRange(0, fragment.storedRows()));
    deletedBefore += fragment.storedRows() - fragment.liveRows();
  }

  public void add(long rowAddress) {
    offsets
        .computeIfAbsent(DataFragment.idOf(rowAddress), id -> new RoaringBitmap())
        .add((int) rowAddress);
  }

  public void addAll(Deletions other) {
    deletedBefore += other.deletedBefore;
    other.offsets.forEach(
        (id, rows) -> offsets.computeIfAbsent(id, unused -> new RoaringBitmap()).or(rows));
  }

  public long count() {
    return offsets.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum()
        - deletedBefore;
  }

  Map<Integer, RoaringBitmap> byFragment() {
    return offsets;
  }
}
