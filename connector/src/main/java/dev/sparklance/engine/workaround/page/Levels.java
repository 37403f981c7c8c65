package dev.sparklance.engine.workaround.page;

/**
 * A summary of the levels that Lance stores in a page to tell its structure. There is one for each
 * value, NULL or not, and one for each NULL or empty list and each NULL struct above a list; those
 * are called hollow here. A level has two parts: which list it continues (its repetition), and at
 * which layer it is NULL or empty (its definition).
 */
final class Levels {
  private static final int NEW_ROW = -1;
  private static final int PRESENT = -1;

  private final Leaf leaf;

  final Runs repetitions;
  final Runs definitions;

  /** Hollow levels, and levels that start a run, by the number of values before them. */
  final Burst hollow;

  final Burst changes;

  long count;
  long values;
  long presentValues;

  /** The layers with a NULL, with one that is not just their parent's, and with an empty list. */
  long nullLayers;

  long ownNullLayers;
  long emptyLayers;

  /** The runs of equal numbers in one part of the levels. */
  static final class Runs {
    final Burst burst;
    long count;
    private int last = Integer.MIN_VALUE;

    private Runs() {
      burst = new Burst();
    }

    private Runs(Runs other) {
      burst = new Burst(other.burst);
      count = other.count;
      last = other.last;
    }

    private boolean startsWith(int number, long position) {
      if (number == last) {
        return false;
      }
      last = number;
      count++;
      burst.add(position, 1);
      return true;
    }
  }

  Levels(Leaf leaf) {
    this.leaf = leaf;
    repetitions = new Runs();
    definitions = new Runs();
    hollow = new Burst();
    changes = new Burst();
  }

  private Levels(Levels other) {
    leaf = other.leaf;
    repetitions = new Runs(other.repetitions);
    definitions = new Runs(other.definitions);
    hollow = new Burst(other.hollow);
    changes = new Burst(other.changes);
    count = other.count;
    values = other.values;
    presentValues = other.presentValues;
    nullLayers = other.nullLayers;
    ownNullLayers = other.ownNullLayers;
    emptyLayers = other.emptyLayers;
  }

  /** These levels and those of more rows. */
  Levels plus(FieldData[] path, int from, int to) {
    Levels more = new Levels(this);
    more.addSlots(path, 0, from, to, NEW_ROW, NEW_ROW);
    return more;
  }

  /** The bits of one level, when packed. */
  int bits() {
    int definitionKinds = Long.bitCount(nullLayers) + Long.bitCount(emptyLayers);
    return 2 * Integer.SIZE
        - Integer.numberOfLeadingZeros(Long.bitCount(leaf.lists))
        - Integer.numberOfLeadingZeros(definitionKinds);
  }

  /** The first slot has the repetition {@code first}, and the others have {@code rest}. */
  private void addSlots(FieldData[] path, int layer, int from, int to, int first, int rest) {
    FieldData data = path[layer];
    for (int start = from, end; start < to; start = end) {
      end = data.endOfRun(start, to);
      int repetition = start == from ? first : rest;
      if (data.isNull(start)) {
        ownNullLayers |= 1L << layer;
        nullLayers |= leaf.reachOfNull(layer);
        addRun(repetition, rest, 2 * layer, end - start, layer > leaf.innermostList);
      } else if (layer == leaf.depth) {
        presentValues += end - start;
        addRun(repetition, rest, PRESENT, end - start, true);
      } else if (leaf.isList(layer)) {
        addLists(path, layer, start, end, repetition, rest);
      } else {
        addSlots(path, layer + 1, start, end, repetition, rest);
      }
    }
  }

  private void addLists(FieldData[] path, int layer, int from, int to, int first, int rest) {
    int end = (int) path[layer].offset(from);
    for (int slot = from; slot < to; slot++) {
      int start = end;
      end = (int) path[layer].offset(slot + 1);
      int repetition = slot == from ? first : rest;
      if (start == end) {
        emptyLayers |= 1L << layer;
        add(repetition, 2 * layer + 1, 1, false);
      } else {
        addSlots(path, layer + 1, start, end, repetition, layer);
      }
    }
  }

  private void addRun(int first, int rest, int definition, int length, boolean areValues) {
    if (first == rest || length == 1) {
      add(first, definition, length, areValues);
    } else {
      add(first, definition, 1, areValues);
      add(rest, definition, length - 1, areValues);
    }
  }

  private void add(int repetition, int definition, int length, boolean areValues) {
    boolean repetitionChanges = repetitions.startsWith(repetition, count);
    boolean definitionChanges = definitions.startsWith(definition, count);
    if (leaf.lists != 0 && (repetitionChanges || definitionChanges)) {
      changes.add(values, 1);
    }
    count += length;
    if (areValues) {
      values += length;
    } else {
      hollow.add(values, length);
    }
  }
}
