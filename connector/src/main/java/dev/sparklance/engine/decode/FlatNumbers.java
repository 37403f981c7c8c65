package dev.sparklance.engine.decode;

import java.util.Objects;
import org.apache.spark.unsafe.Platform;

/** Numbers that lie one after another. */
final class FlatNumbers implements Chunk {
  private final byte[] array;
  private final long address;
  private final int bits;
  private final int count;

  FlatNumbers(Slice data, int bits, int count) {
    array = data.array();
    address = data.address(((long) count * bits + 7) / 8);
    this.bits = bits;
    this.count = count;
  }

  long get(int index) {
    Objects.checkIndex(index, count);
    return switch (bits) {
      case 1 -> (Platform.getByte(array, address + (index >> 3)) >> (index & 7)) & 1;
      case 8 -> Platform.getByte(array, address + index);
      case 16 -> Platform.getShort(array, address + 2L * index);
      case 32 -> Platform.getInt(array, address + 4L * index);
      default -> Platform.getLong(array, address + (long) (bits >> 3) * index);
    };
  }

  @Override
  public void read(Selection selection, int from, int to, int first, Values out) {
    int[] rows = selection.rows();
    long[] numbers = out.numbers;
    Objects.checkFromToIndex(rows[from] - first, rows[to - 1] - first + 1, count);
    if (bits >= Long.SIZE) {
      long width = bits >> 3;
      for (int i = from; i < to; i++) {
        numbers[i] = Platform.getLong(array, address + width * (rows[i] - first));
      }
    } else if (bits == Integer.SIZE) {
      for (int i = from; i < to; i++) {
        numbers[i] = Platform.getInt(array, address + 4L * (rows[i] - first));
      }
    } else {
      for (int i = from; i < to; i++) {
        numbers[i] = get(rows[i] - first);
      }
    }
  }
}
