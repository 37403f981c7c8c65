package dev.sparklance.engine.format;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.sparkproject.spark_core.protobuf.ByteString;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/** The runs in which a fragment lists its rows' stable ids. */
public final class RowIdRuns {
  private static final int RUNS = 1;

  // The kinds of run, and their fields.
  private static final int RANGE = 1;
  private static final int RANGE_WITH_HOLES = 2;
  private static final int RANGE_WITH_BITMAP = 3;
  private static final int ARRAY = 5;
  private static final int START = 1;
  private static final int END = 2;
  private static final int GAPS = 3;

  // The kinds of array, and their fields.
  private static final int SHORTS = 1;
  private static final int INTS = 2;
  private static final int LONGS = 3;
  private static final int BASE = 1;
  private static final int OFFSETS = 2;

  private RowIdRuns() {}

  public static List<UnknownFieldSet> of(UnknownFieldSet sequence) throws IOException {
    return Protobuf.children(sequence, RUNS);
  }

  /** Gives the id of the row at an offset. */
  public static IntToLongFunction byOffset(byte[] sequence) throws IOException {
    List<UnknownFieldSet> runs = of(UnknownFieldSet.parseFrom(sequence));
    if (runs.size() == 1 && kindOf(runs.get(0)) == RANGE) {
      long first = boundsOf(runs.get(0)).getMin();
      return offset -> first + offset;
    }
    long[] ids = ids(runs);
    return offset -> ids[offset];
  }

  /** The least and the greatest id that a run can have. */
  public static LongSummaryStatistics boundsOf(UnknownFieldSet run) throws IOException {
    UnknownFieldSet body = Protobuf.child(run, kindOf(run));
    return (kindOf(run) > RANGE_WITH_BITMAP
            ? elements(body)
            : LongStream.of(Protobuf.number(body, START), Protobuf.number(body, END) - 1))
        .summaryStatistics();
  }

  /** A sequence with the ids of these runs. */
  public static UnknownFieldSet asOneRun(List<UnknownFieldSet> runs) throws IOException {
    long[] ids = ids(runs);
    ByteBuffer bytes = ByteBuffer.allocate(ids.length * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asLongBuffer().put(ids);
    UnknownFieldSet values =
        UnknownFieldSet.newBuilder()
            .mergeLengthDelimitedField(OFFSETS, ByteString.copyFrom(bytes))
            .build();
    return Protobuf.holding(RUNS, Protobuf.holding(ARRAY, Protobuf.holding(LONGS, values)));
  }

  private static LongStream ids(UnknownFieldSet run) throws IOException {
    UnknownFieldSet body = Protobuf.child(run, kindOf(run));
    long start = Protobuf.number(body, START);
    return switch (kindOf(run)) {
      case RANGE -> LongStream.range(start, Protobuf.number(body, END));
      case RANGE_WITH_HOLES -> {
        long[] holes = elements(Protobuf.child(body, GAPS)).sorted().toArray();
        yield LongStream.range(start, Protobuf.number(body, END))
            .filter(id -> Arrays.binarySearch(holes, id) < 0);
      }
      case RANGE_WITH_BITMAP -> {
        BitSet present = BitSet.valueOf(Protobuf.bytes(body, GAPS).asReadOnlyByteBuffer());
        yield LongStream.range(start, Protobuf.number(body, END))
            .filter(id -> present.get((int) (id - start)));
      }
      default -> elements(body);
    };
  }

  private static LongStream elements(UnknownFieldSet array) throws IOException {
    int kind = kindOf(array);
    UnknownFieldSet body = Protobuf.child(array, kind);
    long base = Protobuf.number(body, BASE);
    ByteBuffer offsets =
        Protobuf.bytes(body, OFFSETS).asReadOnlyByteBuffer().slice().order(ByteOrder.LITTLE_ENDIAN);
    int width = 1 << kind;
    return IntStream.range(0, offsets.remaining() / width)
        .mapToLong(
            i ->
                switch (kind) {
                  case SHORTS -> base + Short.toUnsignedLong(offsets.getShort(i * width));
                  case INTS -> base + Integer.toUnsignedLong(offsets.getInt(i * width));
                  default -> offsets.getLong(i * width);
                });
  }

  /** A run or an array has one field, whose number tells its kind. */
  private static int kindOf(UnknownFieldSet message) {
    return message.asMap().keySet().iterator().next();
  }

  private static long[] ids(List<UnknownFieldSet> runs) throws IOException {
    LongStream.Builder all = LongStream.builder();
    for (UnknownFieldSet run : runs) {
      ids(run).forEachOrdered(all);
    }
    return all.build().toArray();
  }
}
