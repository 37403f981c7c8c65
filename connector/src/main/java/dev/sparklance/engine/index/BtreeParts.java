package dev.sparklance.engine.index;

import dev.sparklance.engine.Native;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.schema.Fields;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.IndexSegment;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.file.LanceFileWriter;
import org.roaringbitmap.longlong.Roaring64NavigableMap;
import org.slf4j.LoggerFactory;

/** Parts of a new btree that lance-core can merge, but makes only from whole fragments. */
public record BtreeParts(Snapshot snapshot, List<String> column, UUID segment) {
  private static final String KEYS = "values";
  private static final String ROW_IDS = "ids";
  private static final int BATCH_ROWS = 8192;

  /** Lance numbers a part by the address of its first fragment, which leaves these free. */
  private static final long ADOPTED_PART = 1;

  private static final long FIRST_CUT_PART = 2;

  /**
   * Takes over the entries of another btree that still hold, which saves reading and sorting their
   * rows. Returns false if it is laid out in another way, or has not exactly one for each row.
   */
  public boolean adopt(IndexSegment btree) {
    Roaring64NavigableMap live = LiveRowIds.coveredBy(snapshot, btree);
    String pages = "_indices/%s/page_data.lance".formatted(btree.id());
    try (Batches entries = Batches.ofFile(snapshot, pages, BATCH_ROWS)) {
      return write(ADOPTED_PART, entries, List.of(KEYS), ROW_IDS, live::contains)
          == live.getLongCardinality();
    } catch (Exception e) {
      LoggerFactory.getLogger(BtreeParts.class)
          .info(
              "Cannot reuse the pages of index {} of {}",
              btree.name(),
              snapshot.table(),
              snapshot.table().storage().hiddenIn(e));
      return false;
    }
  }

  void write(SortRun cut) throws Exception {
    long part = DataFragment.address(cut.fragments().get(0), FIRST_CUT_PART + cut.from());
    try (Batches entries = Batches.scan(snapshot, cut.sorted(column))) {
      write(part, entries, column, ColumnNames.ROW_ID, rowId -> true);
    }
  }

  /** Returns the number of entries that were wanted. */
  private long write(
      long part, Batches sorted, List<String> keyPath, String rowIdName, LongPredicate wanted)
      throws Exception {
    AtomicLong written = new AtomicLong();
    write(
        part,
        snapshot.schema().find(column).orElseThrow().getType(),
        batch -> {
          if (!sorted.next()) {
            return false;
          }
          FieldVector keys = sorted.vector(keyPath);
          UInt8Vector rowIds = (UInt8Vector) sorted.vector(List.of(rowIdName));
          int rows = 0;
          for (int row = 0; row < sorted.rows(); row++) {
            if (wanted.test(rowIds.get(row))) {
              batch.getVector(0).copyFromSafe(row, rows, keys);
              batch.getVector(1).copyFromSafe(row, rows++, rowIds);
            }
          }
          batch.setRowCount(rows);
          written.addAndGet(rows);
          return true;
        });
    return written.get();
  }

  /** {@code filling} puts the next keys and row ids into a batch, or returns false at their end. */
  void write(long part, ArrowType type, Predicate<VectorSchemaRoot> filling) throws Exception {
    Schema pages =
        new Schema(
            List.of(
                Fields.of(KEYS, type, true),
                Fields.of(ROW_IDS, new ArrowType.Int(Long.SIZE, false), false)));
    try (LanceFileWriter file = open(part, "page_data")) {
      IndexFiles.writeNoRows(file, pages);
      for (boolean more = true; more; ) {
        try (VectorSchemaRoot batch = VectorSchemaRoot.create(pages, Native.allocator())) {
          batch.allocateNew();
          more = filling.test(batch);
          if (more) {
            file.write(batch);
          }
        }
      }
    }

    // The merge takes only the type of the keys from a part's list of pages.
    try (LanceFileWriter file = open(part, "page_lookup")) {
      IndexFiles.writeNoRows(file, new Schema(List.of(Fields.of("min", type, true))));
    }
  }

  private LanceFileWriter open(long part, String kind) throws Exception {
    TableRef table = snapshot.table();
    return IndexFiles.writer(
        table, IndexFiles.folder(table, segment).child("part_" + part + "_" + kind + ".lance"));
  }
}
