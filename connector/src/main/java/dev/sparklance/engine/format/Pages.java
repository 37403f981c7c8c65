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
   * @param reservedRowBytes what lance-core reserves for each row of a batch, whatever it holds
   */
  public record Page(
      long from, long to, long bytes, boolean uneven, long nullStructs, long reservedRowBytes) {}

  /** A writer ends a page once it holds this much, however little that takes on disk. */
  private static final long FULL_PAGE = 8 << 20;

  /** A client that writes huge batches makes pages larger than this. */
  private static final long HUGE_PAGE = 4 * FULL_PAGE;

  /** A page of short values that is smaller on disk than this allows was ended early. */
  private static final long MOST_COMPRESSION = 4096;

  public static final int LAYOUT_MINI_BLOCK = 1;
  public static final int LAYOUT_CONSTANT = 2;
  public static final int LAYOUT_FULL_ZIP = 3;
  private static final int MINI_BLOCK_REPETITION = 1;
  public static final int MINI_BLOCK_DICTIONARY_ITEMS = 5;
  public static final int MINI_BLOCK_ITEMS = 9;

  /**
   * Entries that take less on disk are not worth a read to learn their size, even at LZ4's best.
   */
  private static final int SHORT_STORED_ENTRY = 128;

  /** What a layer of a page may hold. */
  public static final int ALL_VALID_ITEM = 1;

  public static final int NULLABLE_ITEM = 3;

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
    FileFooter footer = FileFooter.read(file);
    for (int column : columns) {
      addColumn(footer.pagesOf(column));
    }
  }

  private void addColumn(List<FileFooter.Entry> pages) throws IOException {

    // Format 2.0 counts the items of a list, not its rows.
    double rowsPerValue = (double) rows / pages.stream().mapToLong(FileFooter.Entry::length).sum();
    List<Page> column = new ArrayList<>();
    long values = 0;
    for (int i = 0; i < pages.size(); i++) {
      FileFooter.Entry page = pages.get(i);
      long from = Math.round(values * rowsPerValue);
      values += page.length();
      long to = Math.max(from + 1, Math.round(values * rowsPerValue));
      long stored = page.bytes();
      UnknownFieldSet layout = structural ? page.layout() : UnknownFieldSet.getDefaultInstance();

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
              nullStructs(layout),
              reservedBytes(page, Protobuf.child(layout, LAYOUT_MINI_BLOCK)) / (to - from));
      column.addAll(
          stored > HUGE_PAGE && zipped && page.buffers().size() == 2
              ? parts(whole, read(page.buffers().get(1)))
              : List.of(whole));
    }
    if (!column.isEmpty()) {
      found.add(column);
    }
  }

  /**
   * The decoded size of a dictionary of strings. A compressed one starts with that, and any other
   * with a small number.
   */
  public static long plainBytes(Blob file, FileFooter.Buffer dictionary) throws IOException {
    int first =
        ByteBuffer.wrap(file.read(dictionary.position(), Integer.BYTES))
            .order(ByteOrder.LITTLE_ENDIAN)
            .getInt();
    return Math.max(dictionary.size(), Integer.toUnsignedLong(first));
  }

  /**
   * lance-core reserves a dictionary's mean entry for each value, though most may be its shortest.
   */
  private long reservedBytes(FileFooter.Entry page, UnknownFieldSet miniBlock) throws IOException {
    long entries = Protobuf.number(miniBlock, MINI_BLOCK_DICTIONARY_ITEMS);
    return entries == 0 || page.buffers().get(2).size() / entries < SHORT_STORED_ENTRY
        ? 0
        : plainBytes(file, page.buffers().get(2))
            / entries
            * Protobuf.number(miniBlock, MINI_BLOCK_ITEMS);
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
        parts.add(new Page(first, row, end - start, true, page.nullStructs(), 0));
        first = row;
        start = end;
      }
    }
    return parts;
  }

  private ByteBuffer read(FileFooter.Buffer buffer) throws IOException {
    return ByteBuffer.wrap(file.read(buffer.position(), Math.toIntExact(buffer.size())))
        .order(ByteOrder.LITTLE_ENDIAN);
  }
}
