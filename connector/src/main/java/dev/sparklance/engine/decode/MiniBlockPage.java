package dev.sparklance.engine.decode;

import dev.sparklance.engine.file.Blob;
import dev.sparklance.engine.format.FileFooter;
import dev.sparklance.engine.format.Pages;
import dev.sparklance.engine.format.Protobuf;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * A page of short values in chunks of a few kilobytes. Its buffers are the chunks' sizes, the
 * chunks, and perhaps a dictionary.
 */
final class MiniBlockPage implements PageFormat {
  private static final int LEVELS = 2;
  private static final int VALUES = 3;
  private static final int DICTIONARY = 4;
  private static final int DICTIONARY_ITEMS = Pages.MINI_BLOCK_DICTIONARY_ITEMS;
  private static final int LAYERS = 6;
  private static final int BUFFERS = 7;
  private static final int ITEMS = Pages.MINI_BLOCK_ITEMS;
  private static final int LARGE_CHUNKS = 10;
  private static final int ALIGNMENT = 8;

  /** A reader that wants at least one row in this many will want the next chunks too. */
  private static final int SEQUENTIAL = 64;

  private final int rows;
  private final List<FileFooter.Buffer> buffers;
  private final Encoding values;
  private final @Nullable Encoding levels;
  private final @Nullable Encoding dictionary;
  private final int dictionaryItems;
  private final int valueBuffers;
  private final int sizeBytes;

  MiniBlockPage(Blob file, FileFooter.Entry page, UnknownFieldSet layout, Shape shape)
      throws IOException {
    rows = Math.toIntExact(page.length());
    buffers = page.buffers();
    values = Encoding.ofChunks(Protobuf.child(layout, VALUES));
    levels =
        PageFormat.isNullable(layout, LAYERS)
            ? Encoding.ofBlock(Protobuf.child(layout, LEVELS))
            : null;
    dictionary =
        layout.hasField(DICTIONARY) ? Encoding.ofBlock(Protobuf.child(layout, DICTIONARY)) : null;
    dictionaryItems = Math.toIntExact(Protobuf.number(layout, DICTIONARY_ITEMS));
    valueBuffers = Math.toIntExact(Protobuf.number(layout, BUFFERS));
    sizeBytes = Protobuf.number(layout, LARGE_CHUNKS) == 0 ? Short.BYTES : Integer.BYTES;
    UnknownLayout.unless(
        Protobuf.hasOnly(
                layout,
                LEVELS,
                VALUES,
                DICTIONARY,
                DICTIONARY_ITEMS,
                LAYERS,
                BUFFERS,
                ITEMS,
                LARGE_CHUNKS)
            && Protobuf.number(layout, ITEMS) == rows
            && layout.hasField(LEVELS) == (levels != null)
            && (levels == null || levels.shape().equals(Shape.number(Short.SIZE)))
            && (dictionary == null
                ? values.shape().equals(shape)
                : dictionary.shape().equals(shape)
                    && values.shape().equals(Shape.number(Integer.SIZE))
                    && fitsHeap(file, buffers.get(2), shape)));
  }

  private static boolean fitsHeap(Blob file, FileFooter.Buffer dictionary, Shape shape)
      throws IOException {
    return (shape.isBytes() ? Pages.plainBytes(file, dictionary) : dictionary.size())
        <= MOST_WHOLE_BYTES;
  }

  @Override
  public int rows() {
    return rows;
  }

  @Override
  public boolean mayHoldNulls() {
    return levels != null;
  }

  @Override
  public Reader open(FileWindow file, int first) {
    return new Chunks(file, first);
  }

  private static long aligned(long position) {
    return (position + ALIGNMENT - 1) & -ALIGNMENT;
  }

  /** It reads nothing until some of its rows are wanted. */
  private final class Chunks implements Reader {
    private final FileWindow file;
    private final int first;

    /** The first row and the position of each chunk, and of the page's end. */
    private int[] starts = {};

    private long[] positions = {};
    private @Nullable Values entries;

    Chunks(FileWindow file, int first) {
      this.file = file;
      this.first = first;
    }

    @Override
    public void read(Selection selection, Values out) throws IOException {
      if (starts.length == 0) {
        load();
      }
      int chunk = chunkOf(selection.first());
      long begin = positions[chunk];
      boolean goesOn = selection.count() * SEQUENTIAL > out.numbers.length;
      Slice bytes =
          file.get(
              begin,
              positions[chunkOf(selection.last()) + 1],
              goesOn ? Math.min(buffers.get(1).end(), begin + file.readAhead) : 0);
      for (int from = 0, to; from < selection.count(); from = to) {
        while (starts[chunk + 1] <= selection.rows()[from]) {
          chunk++;
        }
        to = selection.seek(from, starts[chunk + 1]);
        decode(
            bytes.part(positions[chunk] - begin, positions[chunk + 1] - positions[chunk]),
            chunk,
            selection,
            from,
            to,
            out);
      }
      if (dictionary != null && dictionary.shape().isBytes()) {
        out.dictionary = entries;
      } else if (entries != null) {
        lookUp(out.numbers, selection.count(), entries.numbers);
      }
    }

    /** A chunk starts with the number of its levels, and the size of each of its buffers. */
    private void decode(Slice bytes, int chunk, Selection selection, int from, int to, Values out) {
      int count = starts[chunk + 1] - starts[chunk];
      int sizes = Short.BYTES * (levels == null ? 1 : 2);
      long at = aligned(sizes + (long) valueBuffers * sizeBytes);
      if (levels != null) {
        long size = bytes.unsigned(Short.BYTES, Short.BYTES);
        levels
            .open(count, bytes.part(at, size))
            .read(selection, from, to, starts[chunk], out.levels());
        at = aligned(at + size);
      }
      Slice[] parts = new Slice[valueBuffers];
      for (int i = 0; i < parts.length; i++) {
        parts[i] = bytes.part(at, bytes.unsigned(sizes + i * sizeBytes, sizeBytes));
        at = aligned(at + parts[i].length());
      }
      values.open(count, parts).read(selection, from, to, starts[chunk], out);
    }

    private int chunkOf(int row) {
      int found = Arrays.binarySearch(starts, row);
      return found < 0 ? -found - 2 : found;
    }

    /** A word for each chunk has the logarithm of its count in 4 bits, and above them its size. */
    private void load() throws IOException {
      FileFooter.Buffer sizes = buffers.get(0);
      long end = buffers.get(buffers.size() - 1).end();
      // A small page is read in one call.
      Slice words =
          file.get(
              sizes.position(), sizes.end(), end - sizes.position() <= file.readAhead ? end : 0);
      int chunks = words.length() / sizeBytes;
      FlatNumbers numbers = new FlatNumbers(words, sizeBytes * Byte.SIZE, chunks);
      starts = new int[chunks + 1];
      positions = new long[chunks + 1];
      starts[0] = first;
      positions[0] = buffers.get(1).position();
      for (int i = 0; i < chunks; i++) {
        long word = numbers.get(i) & (-1L >>> (-sizeBytes * Byte.SIZE));
        starts[i + 1] = i + 1 == chunks ? first + rows : starts[i] + (1 << (word & 15));
        positions[i + 1] = positions[i] + ((word >> 4) + 1) * ALIGNMENT;
      }
      if (dictionary != null) {
        entries =
            dictionary.open(dictionaryItems, file.get(buffers.get(2))).readAll(dictionaryItems);
      }
    }
  }

  private static void lookUp(long[] keys, int count, long[] entries) {
    for (int i = 0; i < count; i++) {
      keys[i] = entries[(int) keys[i]];
    }
  }
}
