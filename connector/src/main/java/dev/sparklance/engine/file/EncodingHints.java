package dev.sparklance.engine.file;

import dev.sparklance.engine.workaround.page.FieldData;
import dev.sparklance.option.FileFormat;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.Nesting;
import dev.sparklance.schema.Widths;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Steers Lance's choice of encodings for one file, by the first rows of that file. The hints never
 * reach the table's schema, and one that the table has for a column wins.
 */
public final class EncodingHints {
  private static final String PREFIX = "lance-encoding:";
  private static final Map<String, String> NO_DICTIONARY = Map.of("dict-divisor", "1000000000");

  /** Lance makes no dictionary of fewer values, and they say little of the rest. */
  private static final int TELLING_VALUES = 100;

  private static final int NARROW_BITS = 24;
  private static final int SAMPLED_VALUES = 2048;

  private EncodingHints() {}

  public static List<Field> apply(FileSpec files, List<Field> columns, List<FieldData> firstRows) {
    return files.format().isBefore(FileFormat.V2_1) ? columns : visit(columns, firstRows, true);
  }

  private static List<Field> visit(List<Field> fields, List<FieldData> data, boolean topLevel) {
    return IntStream.range(0, fields.size())
        .mapToObj(i -> visit(fields.get(i), data.get(i), topLevel))
        .toList();
  }

  private static Field visit(Field field, FieldData data, boolean topLevel) {
    boolean opaque =
        field.getDictionary() != null
            || field.getType() instanceof ArrowType.FixedSizeList
            || field.getMetadata().containsKey(Fields.EXTENSION)
            || Nesting.isPacked(field);
    return opaque
        ? field
        : with(
            Fields.withChildren(field, visit(field.getChildren(), data.children(), false)),
            hintsFor(field, data, topLevel));
  }

  private static Map<String, String> hintsFor(Field field, FieldData data, boolean topLevel) {
    List<ArrowBuf> own = data.buffers();
    int values = data.length() - data.nulls();
    boolean compressed =
        !field.getMetadata().getOrDefault(PREFIX + "compression", "none").equals("none");
    Map<String, String> hints = new HashMap<>();
    if (values < TELLING_VALUES) {
      return hints;
    }
    if (field.getType() instanceof ArrowType.Int integer
        && integer.getBitWidth() == Long.SIZE
        && areNarrow(own.get(1), data.length())) {
      // Packed bits are about as small as a dictionary or short runs, and several times as quick.
      hints.putAll(NO_DICTIONARY);
      if (!compressed) {
        hints.put("rle-threshold", "0.125");
      }
    } else if (field.getType() instanceof ArrowType.Decimal
        && !compressed
        && topLevel
        && areVaried(data)) {
      // Lance packs no bits of a decimal, most of whose 16 bytes are zeros.
      hints.put("compression", "lz4");
    } else if (field.getType() instanceof ArrowType.Utf8) {
      // Lance takes a dictionary of letters for 0.8 of their size and drops it, though it saves
      // their offsets. A higher limit would let in one with a huge entry, which aborts readers.
      if (own.get(2).readableBytes() <= values) {
        hints.put("dict-size-ratio", "0.82");
      }

      // A codec finds little to repeat in the usual 4 KiB. Nested levels may not fit in more.
      if (compressed && topLevel) {
        hints.put("minichunk-size", "16384");
      }
    }
    return hints;
  }

  private static boolean areNarrow(ArrowBuf longs, int count) {
    long bits = 0;
    for (long i = 0; i < count; i++) {
      bits |= longs.getLong(i * Long.BYTES);
    }
    return bits >>> NARROW_BITS == 0;
  }

  /** Whether a decimal column has too many values for a dictionary. */
  private static boolean areVaried(FieldData decimals) {
    long width = Widths.scalar(decimals.type());
    long[] sample =
        IntStream.range(0, decimals.length())
            .filter(row -> !decimals.isNull(row))
            .limit(SAMPLED_VALUES)
            .mapToLong(row -> decimals.buffers().get(1).getLong(row * width))
            .toArray();
    return 2 * Arrays.stream(sample).distinct().count() > sample.length;
  }

  private static Field with(Field field, Map<String, String> hints) {
    return hints.isEmpty()
        ? field
        : Fields.withMetadata(
            field,
            metadata -> hints.forEach((key, value) -> metadata.putIfAbsent(PREFIX + key, value)));
  }
}
