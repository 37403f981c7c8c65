package dev.sparklance.engine.workaround;

import dev.sparklance.engine.Datasets;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.format.FragmentMessages;
import dev.sparklance.engine.format.Protobuf;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.lance.Dataset;
import org.sparkproject.spark_core.protobuf.ByteString;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * Stable row ids that a fragment lists in runs whose ranges overlap, as it does once another client
 * has compacted updated rows. A search by index in lance-core 7 takes the gaps of one run for
 * deleted rows, and so loses the rows of the others. It is given each such list as a single run.
 */
public final class InterleavedRowIds {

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

  private enum Key {
    PRESENT,
    VIEW
  }

  private InterleavedRowIds() {}

  /** The dataset in which to search a version by index. */
  public static Dataset searchable(Snapshot snapshot, Datasets.Lease version) {
    return snapshot.capabilities().keepsRowIds()
            && snapshot.remember(
                Key.PRESENT, "open", unused -> arePresent(snapshot.manifest().message()))
        ? version.view(snapshot, Key.VIEW, InterleavedRowIds::joined)
        : version.dataset();
  }

  /** A manifest with the same row ids, in which no fragment's runs overlap. */
  public static UnknownFieldSet joined(UnknownFieldSet manifest) throws IOException {
    List<UnknownFieldSet> fragments = new ArrayList<>();
    for (UnknownFieldSet fragment : FragmentMessages.of(manifest)) {
      List<UnknownFieldSet> runs = runs(fragment);
      UnknownFieldSet safe =
          overlap(runs)
              ? Protobuf.with(
                  fragment, FragmentMessages.ROW_IDS, Protobuf.holding(RUNS, join(runs)))
              : fragment;
      fragments.add(safe);
    }
    return FragmentMessages.replace(manifest, fragments);
  }

  private static boolean arePresent(UnknownFieldSet manifest) throws IOException {
    for (UnknownFieldSet fragment : FragmentMessages.of(manifest)) {
      if (overlap(runs(fragment))) {
        return true;
      }
    }
    return false;
  }

  private static List<UnknownFieldSet> runs(UnknownFieldSet fragment) throws IOException {
    return Protobuf.children(Protobuf.child(fragment, FragmentMessages.ROW_IDS), RUNS);
  }

  private static boolean overlap(List<UnknownFieldSet> runs) throws IOException {
    if (runs.size() < 2) {
      return false;
    }
    List<LongSummaryStatistics> ranges = new ArrayList<>();
    for (UnknownFieldSet run : runs) {
      UnknownFieldSet body = Protobuf.child(run, kindOf(run));
      LongStream ends =
          kindOf(run) > RANGE_WITH_BITMAP
              ? elements(body)
              : LongStream.of(Protobuf.number(body, START), Protobuf.number(body, END) - 1);
      ranges.add(ends.summaryStatistics());
    }
    ranges.sort(Comparator.comparingLong(LongSummaryStatistics::getMin));
    return IntStream.range(1, ranges.size())
        .anyMatch(i -> ranges.get(i).getMin() <= ranges.get(i - 1).getMax());
  }

  private static UnknownFieldSet join(List<UnknownFieldSet> runs) throws IOException {
    LongStream.Builder all = LongStream.builder();
    for (UnknownFieldSet run : runs) {
      ids(run).forEachOrdered(all);
    }
    long[] ids = all.build().toArray();
    ByteBuffer bytes = ByteBuffer.allocate(ids.length * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asLongBuffer().put(ids);
    UnknownFieldSet values =
        UnknownFieldSet.newBuilder()
            .mergeLengthDelimitedField(OFFSETS, ByteString.copyFrom(bytes))
            .build();
    return Protobuf.holding(ARRAY, Protobuf.holding(LONGS, values));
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
}
