package dev.sparklance.engine.decode;

import dev.sparklance.engine.format.FileFooter;
import dev.sparklance.engine.format.Protobuf;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * A page with one value, and perhaps NULLs. With neither a number nor a string, it has only NULLs.
 *
 * @param string the value as Arrow's two buffers, after their count and sizes
 * @param levels 16 bits for each row
 */
record ConstantPage(
    int rows,
    @Nullable Long number,
    FileFooter.@Nullable Buffer string,
    FileFooter.@Nullable Buffer levels)
    implements PageFormat {
  private static final int LAYERS = 5;
  private static final int INLINE_VALUE = 6;

  static ConstantPage ofNulls(int rows) {
    return new ConstantPage(rows, null, null, null);
  }

  static ConstantPage parse(FileFooter.Entry page, UnknownFieldSet layout, Shape shape)
      throws IOException {
    int rows = Math.toIntExact(page.length());
    List<FileFooter.Buffer> buffers = page.buffers();
    boolean nullable = PageFormat.isNullable(layout, LAYERS);
    UnknownLayout.unless(Protobuf.hasOnly(layout, LAYERS, INLINE_VALUE));
    if (nullable && buffers.isEmpty() && !layout.hasField(INLINE_VALUE)) {
      return ofNulls(rows);
    }
    // The levels of repetition, which are empty, come before those of definition.
    FileFooter.Buffer levels = nullable ? buffers.get(buffers.size() - 1) : null;
    int valueBuffers = buffers.size() - (nullable ? 2 : 0);
    UnknownLayout.unless(levels == null || levels.size() == (long) Short.BYTES * rows);
    if (shape.equals(Shape.STRING)) {
      UnknownLayout.unless(
          valueBuffers == 1
              && !layout.hasField(INLINE_VALUE)
              && buffers.get(0).size() <= MOST_WHOLE_BYTES);
      return new ConstantPage(rows, null, buffers.get(0), levels);
    }
    Slice value = new Slice(Protobuf.bytes(layout, INLINE_VALUE).toByteArray());
    UnknownLayout.unless(
        valueBuffers == 0 && !shape.isBytes() && value.length() == (shape.bits() + 7) / 8);
    return new ConstantPage(rows, new FlatNumbers(value, shape.bits(), 1).get(0), null, levels);
  }

  @Override
  public boolean mayHoldNulls() {
    return levels != null || isAllNull();
  }

  @Override
  public Reader open(FileWindow file, int first) {
    return new Reader() {
      private @Nullable Values dictionary;

      @Override
      public void read(Selection selection, Values out) throws IOException {
        if (string != null && dictionary == null) {
          dictionary = readString(file.get(string));
        }
        out.dictionary = dictionary;
        Arrays.fill(out.numbers, 0, selection.count(), number == null ? 0 : number);
        if (isAllNull()) {
          Arrays.fill(out.levels().numbers, 0, selection.count(), 1);
        } else if (levels != null) {
          int count = selection.last() - selection.first() + 1;
          long from = levels.position() + (long) Short.BYTES * (selection.first() - first);
          new FlatNumbers(file.get(from, from + (long) Short.BYTES * count, 0), Short.SIZE, count)
              .read(selection, 0, selection.count(), selection.first(), out.levels());
        }
      }
    };
  }

  private boolean isAllNull() {
    return number == null && string == null;
  }

  private static Values readString(Slice scalar) {
    long offsetBytes = scalar.unsigned(Integer.BYTES, Integer.BYTES);
    Slice offsets = scalar.part(3L * Integer.BYTES, offsetBytes);
    return new Strings(
            scalar.from(3L * Integer.BYTES + offsetBytes),
            new FlatNumbers(offsets, (int) offsetBytes / 2 * Byte.SIZE, 2),
            null)
        .readAll(1);
  }
}
