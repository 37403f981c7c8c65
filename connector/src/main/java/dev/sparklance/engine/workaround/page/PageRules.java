package dev.sparklance.engine.workaround.page;

import dev.sparklance.option.FileFormat;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.Nesting;
import dev.sparklance.schema.Widths;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * Foretells how lance-core 7 encodes a page, and whether it reads back. The numbers are those of
 * lance-encoding's primitive.rs, repdef.rs and rle.rs.
 */
public record PageRules(Page page, PageLayout layout, FileFormat format) {
  /** Lance turns to full-zip if a chunk's share of the page's levels has more bits than this. */
  private static final long LEVEL_BITS_PER_CHUNK = 16 * 1024 * 8;

  private static final int WIDE_VALUE = 256;

  /** A chunk counts its levels in 16 bits, and silently drops the rest. */
  private static final int MAX_CHUNK_LEVELS = 65_535;

  /** A run takes 3 bytes of the 65,535 that a part of the levels may, and long ones are split. */
  private static final int MAX_CHUNK_RUNS = 21_000;

  /** In format 2.1 a chunk has 32 KiB, of which its values may take a little over 8. */
  private static final int MAX_CHUNK_LEVEL_BITS_2_1 = 24_000 * Byte.SIZE;

  /** Levels are packed in groups of this many. */
  private static final int PACKED_GROUP = 1024;

  /** A chunk has at least two values, and compression may double them. */
  private static final int MAX_CHUNK_STRING_2_1 = 2048;

  /** Two values of fixed width must fit in 8,186 bytes, with a bit for each item of a vector. */
  private static final int MAX_CHUNK_VALUE_BITS = 4092 * Byte.SIZE;

  /**
   * If 4,096 levels have more than 2,728 runs, the run-length encoder starts again from the middle,
   * and writes twice the levels of a run that crosses it. All later NULLs and lists then shift.
   */
  private static final int MAX_RUNS_IN_SPAN = 2700;

  Optional<Fault> fault() {
    if (format.isBefore(FileFormat.V2_1)) {
      return when(keysRunOut(), Fault.KEYS_RUN_OUT);
    } else if (takesHollowForStruct()) {
      return Optional.of(Fault.HOLLOW_TAKEN_FOR_STRUCT);
    } else if (levels().presentValues == 0) {
      return when(repeatsRuns(), Fault.RUNS_REPEATED);
    } else if (isConstant()) {
      return Optional.empty();
    } else if (leaf().isVector() && !page.hasItem()) {
      return Optional.of(Fault.ONLY_NULL_ITEMS);
    } else if (keysRunOut()) {
      return Optional.of(Fault.KEYS_RUN_OUT);
    }
    return fullZipFault().filter(unused -> mayBeFullZip()).or(this::miniblockFault);
  }

  /**
   * Whether the reader takes the page's rows for its values. It then aborts on a batch that also
   * has rows of a page with NULL values.
   */
  boolean miscountsValues() {
    return !format.isBefore(FileFormat.V2_1)
        && leaf().lists != 0
        && levels().presentValues > 0
        && !hasNullValue()
        && !isConstant()
        && hasFixedWidth()
        && mayBeFullZip();
  }

  boolean hasNullValue() {
    return (levels().nullLayers >> leaf().depth & 1) != 0;
  }

  /** Lance puts the dictionaries of a page's batches end to end, and lets the keys wrap around. */
  private boolean keysRunOut() {
    return isDictionary() && page.dictionaryValues() > Nesting.keyCapacity(leaf().field);
  }

  private Optional<Fault> fullZipFault() {
    boolean bits =
        leaf().isVector() && Fields.item(leaf().field).getType() instanceof ArrowType.Bool;
    boolean packedNumbers = Nesting.isPacked(leaf().field) && hasFixedWidth();
    return when(takesHollowForValue(), Fault.HOLLOW_TAKEN_FOR_VALUE)
        .or(() -> when(isDictionary() || bits || packedNumbers, Fault.NO_FULL_ZIP));
  }

  private Optional<Fault> miniblockFault() {
    if (!mayBeMiniblock()) {
      return Optional.empty();
    }
    return when(overflowsChunk(), Fault.LEVELS_OVERFLOW_CHUNK)
        .or(() -> when(repeatsRuns(), Fault.RUNS_REPEATED))
        .or(() -> when(layout == PageLayout.MINIBLOCK && isTooWide(), Fault.TOO_WIDE_FOR_CHUNK));
  }

  /** Lance also makes constant pages of many equal values, which are just as sound. */
  private boolean isConstant() {
    return levels().presentValues == 1
        && hasRunLengths()
        && !isDictionary()
        && leaf().field.getChildren().isEmpty();
  }

  /** Whatever the file asks for, such a page is full-zip. */
  private boolean mustBeFullZip() {
    int bits = levels().bits();
    return (Nesting.isPacked(leaf().field) && !hasFixedWidth())
        || (bits > 0
            && (double) levels().count / levels().values * Burst.SPAN
                > Math.floorDiv(LEVEL_BITS_PER_CHUNK, bits));
  }

  private boolean mayBeFullZip() {
    return mustBeFullZip()
        || (!isDictionary()
            && (layout == PageLayout.FULLZIP || (layout == PageLayout.BY_WIDTH && isWide())));
  }

  /** Wide strings that repeat get a dictionary, and with it chunks. */
  private boolean mayBeMiniblock() {
    return !mustBeFullZip()
        && (!mayBeFullZip() || (layout == PageLayout.BY_WIDTH && !hasFixedWidth()));
  }

  private boolean isWide() {
    boolean bits =
        leaf().isVector() && Fields.item(leaf().field).getType() instanceof ArrowType.Bool;
    return !bits && page.widest() >= WIDE_VALUE;
  }

  private boolean isTooWide() {
    if (isDictionary()) {
      return false;
    } else if (!hasFixedWidth()) {
      return !hasRunLengths() && page.widest() > MAX_CHUNK_STRING_2_1;
    }
    int items = leaf().field.getType() instanceof ArrowType.FixedSizeList v ? v.getListSize() : 0;
    return page.widest() * Byte.SIZE + items > MAX_CHUNK_VALUE_BITS;
  }

  /** A chunk has up to 4,096 values, and all the hollow levels among them. */
  private boolean overflowsChunk() {
    long most = Math.min(levels().count, Burst.SPAN + levels().hollow.most());
    return most > MAX_CHUNK_LEVELS
        || (hasRunLengths()
            ? levels().changes.most() > MAX_CHUNK_RUNS
            : (most + PACKED_GROUP) * levels().bits() > MAX_CHUNK_LEVEL_BITS_2_1);
  }

  private boolean repeatsRuns() {
    return hasRunLengths()
        && (repeatsRuns(levels().repetitions) || repeatsRuns(levels().definitions));
  }

  /** Lance uses run lengths if the runs are on average longer than two. */
  private boolean repeatsRuns(Levels.Runs runs) {
    return 2 * runs.count < levels().count && runs.burst.most() > MAX_RUNS_IN_SPAN;
  }

  /**
   * The kinds of hollow level are numbered from the innermost list outwards. For each layer of
   * structs with NULLs above that list, the full-zip reader takes one more kind for a value.
   */
  private boolean takesHollowForValue() {
    int misread = Long.bitCount(levels().nullLayers & leaf().structsAboveLists());
    for (int layer = leaf().innermostList; layer >= 0 && misread > 0; layer--) {
      long mask = 1L << layer;
      if ((levels().ownNullLayers & mask) != 0) {
        return true;
      }
      misread -= (levels().nullLayers & mask) != 0 ? 1 : 0;
      if (misread > 0 && (levels().emptyLayers & mask) != 0) {
        return true;
      }
    }
    return false;
  }

  /**
   * The reader loses count of a layer of lists that are never hollow. It then takes the hollow
   * lists above a layer of structs with NULLs for more of those structs.
   */
  private boolean takesHollowForStruct() {
    long hollowLists = leaf().lists & (levels().nullLayers | levels().emptyLayers);
    long deepestSolidList = Long.highestOneBit(leaf().lists & ~hollowLists);
    long between = (deepestSolidList - 1) & -Long.lowestOneBit(hollowLists);
    return deepestSolidList != 0 && (between & levels().nullLayers & ~leaf().lists) != 0;
  }

  private boolean hasRunLengths() {
    return !format.isBefore(FileFormat.V2_2);
  }

  private boolean hasFixedWidth() {
    return Widths.fixed(leaf().field).isPresent();
  }

  private boolean isDictionary() {
    return leaf().field.getDictionary() != null;
  }

  private Leaf leaf() {
    return page.leaf();
  }

  private Levels levels() {
    return page.levels();
  }

  private static Optional<Fault> when(boolean holds, Fault fault) {
    return holds ? Optional.of(fault) : Optional.empty();
  }
}
