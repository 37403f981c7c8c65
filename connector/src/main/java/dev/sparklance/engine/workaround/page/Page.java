package dev.sparklance.engine.workaround.page;

import java.util.List;

/**
 * What lance-core has collected of one leaf, and will encode together.
 *
 * @param bytes those of its values and offsets. Lance counts up to {@code overhead} more
 * @param widest the bytes of its longest value
 * @param dictionaryValues those of all its batches' dictionaries, repeats included
 * @param hasItem whether any of its vectors has an item that is not NULL
 */
record Page(
    Leaf leaf,
    Levels levels,
    long bytes,
    long overhead,
    long widest,
    long dictionaryValues,
    boolean hasItem) {

  /** Lance ends a page after the batch that takes it beyond this size. */
  static final long FULL_BYTES = 8 << 20;

  private static final long OVERHEAD_PER_BATCH = 2048;

  static Page empty(Leaf leaf) {
    return new Page(leaf, new Levels(leaf), 0, 0, 0, 0, false);
  }

  boolean isEmpty() {
    return levels.count == 0;
  }

  boolean isSurelyFull() {
    return bytes > FULL_BYTES;
  }

  boolean mayBeFull() {
    return bytes + overhead > FULL_BYTES;
  }

  /** This page with some rows of a batch. */
  Page plus(List<FieldData> columns, int fromRow, int toRow) {
    FieldData[] path = leaf.in(columns);
    int from = fromRow;
    int to = toRow;
    for (int layer = 0; layer < leaf.depth; layer++) {
      from = path[layer].childSlot(from);
      to = path[layer].childSlot(to);
    }
    FieldData values = path[leaf.depth];
    FieldData dictionary = values.dictionary();
    long added = values.bytes(from, to);
    return new Page(
        leaf,
        levels.plus(path, fromRow, toRow),
        bytes + added,
        overhead
            + OVERHEAD_PER_BATCH
            + (dictionary == null ? 0 : dictionary.bytes(0, dictionary.length()))
            + (leaf.isVector() && values.children().get(0).nulls() > 0 ? added : 0),
        Math.max(widest, widest(values, from, to)),
        dictionaryValues + (dictionary == null ? 0 : dictionary.length()),
        hasItem || (leaf.isVector() && hasItem(values, from, to)));
  }

  private long widest(FieldData values, int from, int to) {
    if (!values.hasOffsets()) {
      return from == to ? 0 : values.bytes(from, from + 1);
    } else if (leaf.depth == 0) {
      // Either layout suits a top-level string, so the commonest writes skip this loop.
      return 0;
    }
    long widest = 0;
    long end = values.offset(from);
    for (int slot = from; slot < to; slot++) {
      long start = end;
      end = values.offset(slot + 1);
      widest = Math.max(widest, end - start);
    }
    return widest;
  }

  private static boolean hasItem(FieldData vectors, int from, int to) {
    FieldData items = vectors.children().get(0);
    int first = vectors.childSlot(from);
    int end = vectors.childSlot(to);
    return first < end && (!items.isNull(first) || items.endOfRun(first, end) < end);
  }
}
