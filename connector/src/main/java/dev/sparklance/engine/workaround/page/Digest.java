package dev.sparklance.engine.workaround.page;

import java.util.List;
import java.util.zip.CRC32C;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * A checksum of a field's values, NULLs and lengths, in order. It depends neither on how the rows
 * are batched nor on what fills the slots beneath a NULL.
 */
public final class Digest {
  private static final long MIX = 0x9E3779B97F4A7C15L;
  private static final int MAX_PIECE = 1 << 30;

  private final List<Digest> children;
  private final CRC32C bytes = new CRC32C();
  private long slots;
  private long nullPositions;
  private long numbers;

  public Digest(Field field) {
    children = field.getChildren().stream().map(Digest::new).toList();
  }

  public void add(FieldData data, int from, int to) {
    for (int start = from, end; start < to; start = end) {
      end = data.endOfRun(start, to);
      if (data.isNull(start)) {
        // The inner terms cancel out when a run is added in pieces.
        nullPositions += mix(0, slots + end - start) - mix(0, slots);
      } else {
        addValues(data, start, end);
      }
      slots += end - start;
    }
  }

  public long value() {
    return children.stream()
        .mapToLong(Digest::value)
        .reduce(mix(mix(mix(numbers, slots), nullPositions), bytes.getValue()), Digest::mix);
  }

  private void addValues(FieldData data, int from, int to) {
    FieldData dictionary = data.dictionary();
    if (dictionary != null) {
      for (int slot = from; slot < to; slot++) {
        int key = key(data, slot);
        addValues(dictionary, key, key + 1);
      }
      return;
    }
    if (data.hasOffsets()) {
      for (int slot = from; slot < to; slot++) {
        numbers = mix(numbers, data.offset(slot + 1) - data.offset(slot));
      }
    }
    if (!children.isEmpty()) {
      for (int i = 0; i < children.size(); i++) {
        children.get(i).add(data.children().get(i), data.childSlot(from), data.childSlot(to));
      }
    } else if (data.hasOffsets()) {
      addBytes(data.buffers().get(2), data.offset(from), data.offset(to));
    } else if (data.type() instanceof ArrowType.Bool) {
      for (int slot = from; slot < to; slot++) {
        numbers = mix(numbers, BitVectorHelper.get(data.buffers().get(1), slot));
      }
    } else {
      long width = data.bitsPerSlot() / Byte.SIZE;
      addBytes(data.buffers().get(1), from * width, to * width);
    }
  }

  private void addBytes(ArrowBuf buffer, long from, long to) {
    for (long start = from; start < to; start += MAX_PIECE) {
      bytes.update(buffer.nioBuffer(start, (int) Math.min(MAX_PIECE, to - start)));
    }
  }

  private static int key(FieldData data, long slot) {
    ArrowBuf keys = data.buffers().get(1);
    return switch ((int) data.bitsPerSlot()) {
      case Byte.SIZE -> Byte.toUnsignedInt(keys.getByte(slot));
      case Short.SIZE -> Short.toUnsignedInt(keys.getShort(slot * Short.BYTES));
      case Integer.SIZE -> keys.getInt(slot * Integer.BYTES);
      default -> (int) keys.getLong(slot * Long.BYTES);
    };
  }

  private static long mix(long state, long number) {
    long product = (state + number + 1) * MIX;
    return product ^ (product >>> 29);
  }
}
