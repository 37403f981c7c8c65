package dev.sparklance.engine.decode;

import dev.sparklance.engine.format.FileFooter;
import dev.sparklance.engine.format.Protobuf;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * A page of vectors or of long strings, each after a byte that tells a NULL if the page has any. A
 * string also has its length before it, and a second buffer says where each row starts.
 */
final class FullZipPage implements PageFormat {
  private static final int LEVEL_BITS = 2;
  private static final int VALUE_BITS = 3;
  private static final int LENGTH_BITS = 4;
  private static final int ITEMS = 5;
  private static final int VISIBLE_ITEMS = 6;
  private static final int VALUES = 7;
  private static final int LAYERS = 8;

  /** A larger page of strings may hold one that had better stay off the heap. */
  private static final long MOST_STRING_BYTES = 64 << 20;

  /** In calls of {@link FileWindow#readAhead}, the stored bytes of a batch. */
  private static final int BATCH_READS = 2;

  private final int rows;
  private final List<FileFooter.Buffer> buffers;
  private final int levelBytes;
  private final int vectorBytes;
  private final int lengthBytes;
  private final @Nullable SymbolTable symbols;

  FullZipPage(FileFooter.Entry page, UnknownFieldSet layout, Shape shape) throws IOException {
    rows = Math.toIntExact(page.length());
    buffers = page.buffers();
    levelBytes = PageFormat.isNullable(layout, LAYERS) ? 1 : 0;
    vectorBytes = shape.bits() / Byte.SIZE;
    lengthBytes = (int) Protobuf.number(layout, LENGTH_BITS) / Byte.SIZE;
    UnknownFieldSet values = Protobuf.child(layout, VALUES);
    boolean strings = shape.equals(Shape.STRING);
    symbols = strings ? Encoding.ofEachString(values) : null;
    UnknownLayout.unless(
        Protobuf.hasOnly(
                layout,
                LEVEL_BITS,
                strings ? LENGTH_BITS : VALUE_BITS,
                ITEMS,
                VISIBLE_ITEMS,
                VALUES,
                LAYERS)
            && Protobuf.number(layout, LEVEL_BITS) == levelBytes
            && (strings
                ? buffers.size() == 2 && page.bytes() <= MOST_STRING_BYTES
                : Encoding.ofEachValue(values).equals(shape)
                    && buffers.get(0).size() == (long) rows * (levelBytes + vectorBytes)));
  }

  @Override
  public int rows() {
    return rows;
  }

  @Override
  public boolean mayHoldNulls() {
    return levelBytes > 0;
  }

  @Override
  public Reader open(FileWindow file, int first) {
    return new Zipped(file, first);
  }

  private final class Zipped implements Reader {
    private final FileWindow file;
    private final int first;
    private @Nullable Slice index;

    Zipped(FileWindow file, int first) {
      this.file = file;
      this.first = first;
    }

    @Override
    public int fitting(Selection selection) throws IOException {
      long room = (long) BATCH_READS * file.readAhead;
      int count = 0;
      for (; count < selection.count() && room > 0; count++) {
        int row = selection.rows()[count];
        room -= position(row + 1) - position(row);
      }
      return count;
    }

    @Override
    public void read(Selection selection, Values out) throws IOException {
      for (int from = 0, to; from < selection.count(); from = to) {
        for (to = from + 1; to < selection.count() && selection.isDense(from, to + 1); ) {
          to++;
        }
        long begin = position(selection.rows()[from]);
        long end = position(selection.rows()[to - 1] + 1);
        if (levelBytes + lengthBytes == 0) {
          copyVectors(begin, from, to, out);
        } else {
          unzip(file.get(begin, end, 0), from, to, out);
        }
      }
    }

    private void copyVectors(long position, int from, int to, Values out) throws IOException {
      int start = out.usedBytes;
      int bytes = (to - from) * vectorBytes;
      out.reserve(bytes);
      file.read(position, ByteBuffer.wrap(out.bytes, start, bytes));
      out.usedBytes += bytes;
      for (int i = from; i < to; i++) {
        out.setSpan(i, start + (i - from) * vectorBytes, vectorBytes);
      }
    }

    private void unzip(Slice zipped, int from, int to, Values out) {
      int at = 0;
      for (int i = from; i < to; i++) {
        long level = zipped.unsigned(at, levelBytes);
        at += levelBytes;
        if (levelBytes > 0) {
          out.levels().numbers[i] = level;
        }
        // A NULL vector takes its room, and a NULL string none.
        int header = level == 0 ? lengthBytes : 0;
        Slice value = zipped.part(at + header, vectorBytes + zipped.unsigned(at, header));
        at += header + value.length();
        if (symbols == null) {
          out.setSpan(i, out.append(value), value.length());
        } else {
          symbols.expand(value, out, i);
        }
      }
    }

    private long position(int row) throws IOException {
      if (vectorBytes > 0) {
        return buffers.get(0).position() + (long) (row - first) * (levelBytes + vectorBytes);
      }
      if (index == null) {
        index = new Slice(new byte[Math.toIntExact(buffers.get(1).size())]);
        file.read(buffers.get(1).position(), ByteBuffer.wrap(index.array()));
      }
      int width = index.length() / (rows + 1);
      return buffers.get(0).position() + index.unsigned((row - first) * width, width);
    }
  }
}
