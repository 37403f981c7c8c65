package dev.sparklance.engine.workaround;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.engine.index.IndexFiles;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.filter.Filter;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.filter.Operator;
import dev.sparklance.storage.Location;
import dev.sparklance.table.IndexSegment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.file.LanceFileReader;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the btree and bitmap indexes that answer for a row's old value. Clients of Lance 7 leave
 * them when they update a row under its stable id: their optimize adds the new entry beside the old
 * one, and an index on a struct's field claims the row without a new entry.
 */
public final class StaleEntries {
  private static final int BATCH_ROWS = 4096;
  private static final int MAX_REMEMBERED = 10_000;

  /** The bits that hold a UUID's version, and the version that is left to applications. */
  private static final long VERSION_BITS = 0xf000;

  private static final int OWN_VERSION = 8;

  /** Whether a segment has two entries for a row. Its files never change. */
  private static final Map<UUID, Boolean> REPEATS = new ConcurrentHashMap<>();

  private record Key(UUID segment) {}

  private StaleEntries() {}

  /** The id for a new segment of ours, which tells that its files need no check. */
  public static UUID newSegmentId() {
    UUID random = UUID.randomUUID();
    return new UUID(
        (random.getMostSignificantBits() & ~VERSION_BITS)
            | Long.lowestOneBit(VERSION_BITS) * OWN_VERSION,
        random.getLeastSignificantBits());
  }

  /** Whether Lance might answer a filter from such an index. */
  public static boolean mayAnswer(Snapshot snapshot, Filter filter) {
    return snapshot.capabilities().keepsRowIds()
        && IndexEntry.all(snapshot).stream()
            .anyMatch(
                index ->
                    filter.columns().anyMatch(column -> column.isWithin(index.column()))
                        && areIn(index));
  }

  public static boolean areIn(IndexEntry index) {
    Snapshot snapshot = index.snapshot();
    return snapshot.capabilities().keepsRowIds()
        && index.segments().stream()
            .filter(segment -> Set.of("btree", "bitmap").contains(segment.type()))
            .anyMatch(
                segment ->
                    snapshot.remember(
                        new Key(segment.id()),
                        "check an index of",
                        unused ->
                            (index.column().size() > 1 && coversUpdatedRows(snapshot, segment))
                                || (!isOurs(segment) && repeatsRows(snapshot, segment))));
  }

  public static boolean isOurs(IndexSegment segment) {
    return segment.id().version() == OWN_VERSION;
  }

  /** Another client's segment may have inherited its entries from any earlier version. */
  private static boolean coversUpdatedRows(Snapshot snapshot, IndexSegment segment) {
    Filter sinceBuild =
        new Filter.Comparison(FilterColumn.UPDATED_AT_VERSION, Operator.GREATER, segment.builtOn());
    Filter ever =
        new Filter.ColumnComparison(
            FilterColumn.UPDATED_AT_VERSION, Operator.GREATER, FilterColumn.CREATED_AT_VERSION);
    return Batches.anyMatch(
        snapshot,
        snapshot.fragmentsById().keySet().stream().filter(segment.fragmentIds()::contains).toList(),
        isOurs(segment) ? sinceBuild : Filter.anyOf(List.of(sinceBuild, ever)));
  }

  private static boolean repeatsRows(Snapshot snapshot, IndexSegment segment) throws Exception {
    Boolean known = REPEATS.get(segment.id());
    if (known == null) {
      known = readRepeats(snapshot, segment);
      if (REPEATS.size() >= MAX_REMEMBERED) {
        REPEATS.clear();
      }
      REPEATS.put(segment.id(), known);
    }
    return known;
  }

  private static boolean readRepeats(Snapshot snapshot, IndexSegment segment) throws Exception {
    boolean btree = segment.type().equals("btree");
    String name = btree ? "page_data.lance" : "bitmap_page_lookup.lance";
    Optional<Location> folder = IndexFiles.find(snapshot, segment, name);
    if (folder.isEmpty()) {
      return false;
    }
    Map<Integer, RoaringBitmap> seen = new HashMap<>();
    try (LanceFileReader file = Batches.openFile(snapshot.table(), folder.get().child(name));
        ArrowReader batches = file.readAll(List.of(btree ? "ids" : "bitmaps"), null, BATCH_ROWS)) {
      while (batches.loadNextBatch()) {
        FieldVector entries = batches.getVectorSchemaRoot().getVector(0);
        for (int row = 0; row < entries.getValueCount(); row++) {
          if (entries instanceof UInt8Vector ids
              ? !addId(ids.get(row), seen)
              : !addBitmap((byte[]) entries.getObject(row), seen)) {
            return true;
          }
        }
      }
    }
    return false;
  }

  /** Returns false if the id was there already. {@code seen} is by the upper half of an id. */
  private static boolean addId(long id, Map<Integer, RoaringBitmap> seen) {
    return seen.computeIfAbsent((int) (id >>> Integer.SIZE), unused -> new RoaringBitmap())
        .checkedAdd((int) id);
  }

  private static boolean addBitmap(byte[] stored, Map<Integer, RoaringBitmap> seen)
      throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(stored).order(ByteOrder.LITTLE_ENDIAN);
    for (int left = bytes.getInt(); left > 0; left--) {
      RoaringBitmap before = seen.computeIfAbsent(bytes.getInt(), unused -> new RoaringBitmap());
      int size = bytes.getInt();
      RoaringBitmap ids = new RoaringBitmap();
      ids.deserialize(bytes.slice(bytes.position(), size));
      bytes.position(bytes.position() + size);
      if (RoaringBitmap.intersects(before, ids)) {
        return false;
      }
      before.or(ids);
    }
    return true;
  }
}
