package dev.sparklance.engine.workaround.page;

import dev.sparklance.schema.Nesting;
import dev.sparklance.schema.Widths;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TypeLayout;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/**
 * A view of one field's Arrow buffers in a batch.
 *
 * @param buffers the validity bits, then the offsets if there are any, then the values
 * @param dictionary the values to which the keys of a dictionary field refer
 */
public record FieldData(
    Field field,
    int length,
    int nulls,
    List<ArrowBuf> buffers,
    List<FieldData> children,
    @Nullable FieldData dictionary) {

  /** The columns of a batch, whose dictionaries are given by the ids of their encodings. */
  public static List<FieldData> of(
      List<Field> columns, ArrowRecordBatch rows, Map<Long, ArrowRecordBatch> dictionaries) {
    return take(columns, rows.getNodes().iterator(), rows.getBuffers().iterator(), dictionaries);
  }

  /** A vector that holds values of {@code field}. */
  public static FieldData of(Field field, FieldVector vector, DictionaryProvider dictionaries) {
    List<FieldVector> children = vector.getChildrenFromFields();
    return new FieldData(
        field,
        vector.getValueCount(),
        vector.getNullCount(),
        vector.getFieldBuffers(),
        IntStream.range(0, children.size())
            .mapToObj(i -> of(field.getChildren().get(i), children.get(i), dictionaries))
            .toList(),
        field.getDictionary() == null
            ? null
            : of(
                valuesOf(field),
                dictionaries.lookup(vector.getField().getDictionary().getId()).getVector(),
                dictionaries));
  }

  private static List<FieldData> take(
      List<Field> fields,
      Iterator<ArrowFieldNode> nodes,
      Iterator<ArrowBuf> buffers,
      Map<Long, ArrowRecordBatch> dictionaries) {
    return fields.stream()
        .map(
            field -> {
              ArrowFieldNode node = nodes.next();
              return new FieldData(
                  field,
                  node.getLength(),
                  node.getNullCount(),
                  Stream.generate(buffers::next)
                      .limit(TypeLayout.getTypeBufferCount(storedType(field)))
                      .toList(),
                  take(field.getChildren(), nodes, buffers, dictionaries),
                  field.getDictionary() == null ? null : dictionaryOf(field, dictionaries));
            })
        .toList();
  }

  private static FieldData dictionaryOf(Field field, Map<Long, ArrowRecordBatch> dictionaries) {
    ArrowRecordBatch values =
        Objects.requireNonNull(dictionaries.get(field.getDictionary().getId()));
    return of(List.of(valuesOf(field)), values, Map.of()).get(0);
  }

  private static Field valuesOf(Field dictionary) {
    return new Field(dictionary.getName(), FieldType.nullable(dictionary.getType()), List.of());
  }

  private static ArrowType storedType(Field field) {
    return field.getDictionary() == null ? field.getType() : field.getDictionary().getIndexType();
  }

  /** The type of what the buffers hold, which for a dictionary is its keys. */
  public ArrowType type() {
    return storedType(field);
  }

  public boolean isNull(int slot) {
    return nulls > 0 && (buffers.isEmpty() || !bit(buffers.get(0), slot));
  }

  /** Where the slots that are all NULL, or all not, end that begin at {@code from}. */
  int endOfRun(int from, int to) {
    if (nulls == 0 || nulls == length) {
      return to;
    }
    ArrowBuf validity = buffers.get(0);
    int same = bit(validity, from) ? 0xFF : 0;
    int at = from;
    while (at < to) {
      int differing = ((validity.getByte(at >> 3) & 0xFF) ^ same) >> (at & 7);
      if (differing != 0) {
        return Math.min(to, at + Integer.numberOfTrailingZeros(differing));
      }
      at = (at | 7) + 1;
    }
    return to;
  }

  public boolean hasOffsets() {
    return Nesting.isList(field) || buffers.size() == 3;
  }

  public int offsetWidth() {
    return switch (type().getTypeID()) {
      case LargeList, LargeUtf8, LargeBinary -> Long.BYTES;
      default -> Integer.BYTES;
    };
  }

  /** Where a slot's items or bytes begin. */
  long offset(int slot) {
    return offsetWidth() == Long.BYTES
        ? buffers.get(1).getLong((long) slot * Long.BYTES)
        : buffers.get(1).getInt((long) slot * Integer.BYTES);
  }

  /** The first slot of the children that belongs to a slot. */
  int childSlot(int slot) {
    if (hasOffsets()) {
      return Math.toIntExact(offset(slot));
    }
    return type() instanceof ArrowType.FixedSizeList vector ? slot * vector.getListSize() : slot;
  }

  /** The bits that a slot takes in the second buffer, for a field that has no children. */
  long bitsPerSlot() {
    return type() instanceof ArrowType.Bool
        ? 1
        : (long) Byte.SIZE * (hasOffsets() ? offsetWidth() : Widths.scalar(type()));
  }

  /** The bytes of some slots' values and offsets, without validity bits and dictionaries. */
  public long bytes(int from, int to) {
    if (children.isEmpty()) {
      return (to - from) * bitsPerSlot() / Byte.SIZE
          + (hasOffsets() ? offset(to) - offset(from) : 0);
    }
    return children.stream().mapToLong(child -> child.bytes(childSlot(from), childSlot(to))).sum();
  }

  public static boolean bit(ArrowBuf bits, long index) {
    return (bits.getByte(index >> 3) >> (index & 7) & 1) != 0;
  }
}
