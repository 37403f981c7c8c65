package dev.sparklance.engine.format;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.Blob;
import dev.sparklance.engine.file.StoredFiles;
import dev.sparklance.table.DataFile;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.StoredFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.sparkproject.spark_core.protobuf.ByteString;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * Tells where in a fragment the bytes of some columns lie, from the footers of its data files.
 * lance-core's Java API cuts batches only by their number of rows.
 */
public final class Pages {
  /**
   * Some rows of one column.
   *
   * @param from the offset of the first row in its fragment
   * @param bytes about what the rows take once decoded
   * @param uneven whether a few of the rows may hold most of those bytes
   * @param nullStructs a bit for each layer of structs above a list that has NULLs here
   */
  public record Page(long from, long to, long bytes, boolean uneven, long nullStructs) {}

  /** A writer ends a page once it holds this much, however little that takes on disk. */
  private static final long FULL_PAGE = 8 << 20;

  /** A client that writes huge batches makes pages larger than this. */
  private static final long HUGE_PAGE = 4 * FULL_PAGE;

  /** A page of short values that is smaller on disk than this allows was ended early. */
  private static final long MOST_COMPRESSION = 4096;

  private static final int FOOTER_BYTES = 40;

  /** Enough for the metadata of most files, so that an object store is asked once. */
  private static final int TAIL_BYTES = 64 << 10;

  private static final int COLUMN_PAGES = 2;
  private static final int PAGE_BUFFER_OFFSETS = 1;
  private static final int PAGE_BUFFER_SIZES = 2;
  private static final int PAGE_LENGTH = 3;
  private static final int PAGE_ENCODING = 4;
  private static final int ENCODING_DIRECT = 2;
  private static final int DIRECT_ANY = 1;
  private static final int ANY_VALUE = 2;
  private static final int LAYOUT_MINI_BLOCK = 1;
  private static final int LAYOUT_CONSTANT = 2;
  private static final int LAYOUT_FULL_ZIP = 3;
  private static final int MINI_BLOCK_REPETITION = 1;

  private static final int ALL_VALID_ITEM = 1;
  private static final int NULLABLE_ITEM = 3;

  /** For each kind of layout, its field that lists the layers from the values outwards. */
  private static final Map<Integer, Integer> LAYERS =
      Map.of(LAYOUT_MINI_BLOCK, 6, LAYOUT_CONSTANT, 5, LAYOUT_FULL_ZIP, 8);

  private record Key(int fragmentId, Set<Integer> fieldIds) {}

  private final Blob file;
  private final long rows;
  private final boolean structural;
  private final List<List<Page>> found;

  private Pages(Blob file, long rows, boolean structural, List<List<Page>> found) {
    this.file = file;
    this.rows = rows;
    this.structural = structural;
    this.found = found;
  }

  /** The pages of each of these fields that holds values, in order. A legacy file has none. */
  public static List<List<Page>> of(Snapshot snapshot, int fragmentId, Set<Integer> fieldIds) {
    return snapshot.remember(
        new Key(fragmentId, fieldIds),
        "read",
        unused -> {
          List<List<Page>> pages = new ArrayList<>();
          DataFragment fragment = snapshot.metadata().fragment(fragmentId);
          for (DataFile data : fragment.dataFiles()) {
            int[] columns =
                IntStream.range(0, data.columnIndices().length)
                    .filter(i -> fieldIds.contains(data.fieldIds()[i]))
                    .map(i -> data.columnIndices()[i])
                    .filter(column -> column >= 0)
                    .toArray();
            StoredFile stored = data.stored();
            if (columns.length > 0 && StoredFiles.canOpen(snapshot, stored)) {
              try (Blob file = StoredFiles.open(snapshot, stored)) {
                new Pages(
                        file,
                        fragment.storedRows(),
                        data.minorVersion() > 0 && data.majorVersion() >= 2,
                        pages)
                    .addColumns(columns);
              }
            }
          }
          return pages;
        });
  }

  private void addColumns(int[] columns) throws IOException {
    long start = Math.max(0, file.size() - TAIL_BYTES);
    ByteBuffer tail = read(start, file.size() - start);
    long metadata = tail.getLong(tail.limit() - FOOTER_BYTES);
    long positions = tail.getLong(tail.limit() - FOOTER_BYTES + Long.BYTES);
    if (metadata < start) {
      start = metadata;
      tail = read(start, file.size() - start);
    }
    for (int column : columns) {
      int entry = (int) (positions - start) + 2 * Long.BYTES * column;
      addColumn(
          Protobuf.children(
              UnknownFieldSet.parseFrom(
                  ByteString.copyFrom(
                      tail.slice(
                          (int) (tail.getLong(entry) - start),
                          (int) tail.getLong(entry + Long.BYTES)))),
              COLUMN_PAGES));
    }
  }

  private void addColumn(List<UnknownFieldSet> pages) throws IOException {
    // Format 2.0 counts the items of a list, not its rows.
    double rowsPerValue =
        (double) rows / pages.stream().mapToLong(page -> Protobuf.number(page, PAGE_LENGTH)).sum();
    List<Page> column = new ArrayList<>();
    long values = 0;
    for (int i = 0; i < pages.size(); i++) {
      UnknownFieldSet page = pages.get(i);
      long from = Math.round(values * rowsPerValue);
      values += Protobuf.number(page, PAGE_LENGTH);
      long to = Math.max(from + 1, Math.round(values * rowsPerValue));
      List<Long> sizes = Protobuf.packed(page, PAGE_BUFFER_SIZES);
      long stored = sizes.stream().mapToLong(Long::longValue).sum();
      UnknownFieldSet layout = layoutOf(page);
      boolean zipped = layout.hasField(LAYOUT_FULL_ZIP);
      long full =
          zipped || !structural ? FULL_PAGE : Math.min(FULL_PAGE, stored * MOST_COMPRESSION);
      // Values in mini-blocks are short, though a list may have many.
      boolean even =
          layout.hasField(LAYOUT_MINI_BLOCK)
              && !Protobuf.child(layout, LAYOUT_MINI_BLOCK).hasField(MINI_BLOCK_REPETITION);
      Page whole =
          new Page(
              from,
              to,
              Math.max(stored, i + 1 < pages.size() ? full : 0),
              !even,
              nullStructs(layout));
      column.addAll(
          stored > HUGE_PAGE && zipped && sizes.size() == 2
              ? parts(whole, read(Protobuf.packed(page, PAGE_BUFFER_OFFSETS).get(1), sizes.get(1)))
              : List.of(whole));
    }
    if (!column.isEmpty()) {
      found.add(column);
    }
  }

  private static long nullStructs(UnknownFieldSet layout) throws IOException {
    long bits = 0;
    for (Map.Entry<Integer, Integer> kind : LAYERS.entrySet()) {
      boolean aboveList = false;
      for (long layer : Protobuf.packed(Protobuf.child(layout, kind.getKey()), kind.getValue())) {
        bits = bits << 1 | (aboveList && layer == NULLABLE_ITEM ? 1 : 0);
        aboveList |= layer != NULLABLE_ITEM && layer != ALL_VALID_ITEM;
      }
    }
    return bits;
  }

  /** Cuts up a huge page by its index, which says where each row starts and the last one ends. */
  private static List<Page> parts(Page page, ByteBuffer index) {
    List<Page> parts = new ArrayList<>();
    long from = page.from();
    long to = page.to();
    int width = (int) (index.limit() / (to - from + 1));
    long first = from;
    long start = 0;
    for (long row = from + 1; row <= to; row++) {
      long end = 0;
      for (int i = 0; i < width; i++) {
        end |= Byte.toUnsignedLong(index.get((int) (row - from) * width + i)) << (Byte.SIZE * i);
      }
      if (end - start >= FULL_PAGE || row == to) {
        parts.add(new Page(first, row, end - start, true, page.nullStructs()));
        first = row;
        start = end;
      }
    }
    return parts;
  }

  private UnknownFieldSet layoutOf(UnknownFieldSet page) throws IOException {
    UnknownFieldSet layout = structural ? page : UnknownFieldSet.getDefaultInstance();
    for (int field : List.of(PAGE_ENCODING, ENCODING_DIRECT, DIRECT_ANY, ANY_VALUE)) {
      layout = Protobuf.child(layout, field);
    }
    return layout;
  }

  private ByteBuffer read(long position, long length) throws IOException {
    return ByteBuffer.wrap(file.read(position, Math.toIntExact(length)))
        .order(ByteOrder.LITTLE_ENDIAN);
  }
}
