package dev.sparklance.schema;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * A random type, and a value of it for each row. Each level of nesting has runs of rows of its own,
 * in which it is NULL, empty, dense, sparse, or some of these by turns.
 *
 * @param runs by their first rows
 */
record RunShape(Kind kind, List<RunShape> children, TreeMap<Long, Run> runs, long salt)
    implements Serializable {
  static final int LONGEST_RUN = 200_000;

  /** Structs that are NULL by turns above sparse lists take a page for every few rows. */
  private static final int LONGEST_COSTLY_RUN = 2_000;

  enum Kind {
    LIST,
    STRUCT,
    MAP,
    BOOLEAN,
    BYTE,
    INT,
    LONG,
    DECIMAL,
    STRING,
    DICTIONARY,
    VECTOR
  }

  /**
   * Of each {@code period} slots, the first are NULL and the next are empty.
   *
   * @param regular whether slots take turns, rather than a random place in the period
   * @param size scales the lengths of lists and strings, and the number of distinct values
   */
  record Run(int period, int nulls, int empties, boolean regular, int size)
      implements Serializable {}

  /** Period, NULLs and empties. */
  private static final int[][] MIXES = {
    {1, 0, 0},
    {1, 0, 0},
    {1, 0, 0},
    {1, 0, 0},
    {1, 1, 0},
    {1, 0, 1},
    {2, 1, 1},
    {2, 1, 0},
    {3, 1, 0},
    {3, 1, 1},
    {9, 4, 4},
    {14, 13, 0},
    {400, 0, 399},
    {1000, 500, 499},
    {5000, 1, 0}
  };

  /** A type that a table of this format can have. It has no runs yet. */
  static RunShape randomType(Random random, int depth, String format) {
    int nestedKinds = format.equals("2.2") ? 3 : 2;
    Kind kind =
        Kind.values()[
            depth == 0
                ? 3 + random.nextInt(Kind.values().length - 3)
                : random.nextInt(nestedKinds)];
    int children = depth == 0 ? 0 : kind == Kind.STRUCT ? 1 + random.nextInt(2) : 1;
    return new RunShape(
        kind,
        IntStream.range(0, children)
            .mapToObj(i -> randomType(random, i == 0 ? depth - 1 : random.nextInt(depth), format))
            .toList(),
        new TreeMap<>(),
        0);
  }

  RunShape withRuns(Random random, int rows, String format) {
    TreeMap<Long, Run> chosen = new TreeMap<>();
    for (long row = 0; row < rows; ) {
      // Format 2.0 has no NULL struct.
      int[] mix =
          MIXES[kind == Kind.STRUCT && format.equals("2.0") ? 0 : random.nextInt(MIXES.length)];
      chosen.put(row, new Run(mix[0], mix[1], mix[2], random.nextBoolean(), random.nextInt(5)));
      boolean costly = kind == Kind.STRUCT && mix[0] > 1 && hasList();
      row += Math.min(runLength(random), costly ? LONGEST_COSTLY_RUN : LONGEST_RUN);
    }
    return new RunShape(
        kind,
        children.stream().map(child -> child.withRuns(random, rows, format)).toList(),
        chosen,
        random.nextLong());
  }

  private boolean hasList() {
    return kind == Kind.LIST || kind == Kind.MAP || children.stream().anyMatch(RunShape::hasList);
  }

  private static int runLength(Random random) {
    int[] longest = {10, 5000, 30_000, 80_000, LONGEST_RUN, LONGEST_RUN};
    return 1 + random.nextInt(longest[random.nextInt(longest.length)]);
  }

  DataType type() {
    return switch (kind) {
      case LIST -> DataTypes.createArrayType(children.get(0).type());
      case MAP -> DataTypes.createMapType(DataTypes.IntegerType, children.get(0).type());
      case STRUCT ->
          new StructType(
              IntStream.range(0, children.size())
                  .mapToObj(i -> DataTypes.createStructField("f" + i, children.get(i).type(), true))
                  .toArray(StructField[]::new));
      case BOOLEAN -> DataTypes.BooleanType;
      case BYTE -> DataTypes.ByteType;
      case INT -> DataTypes.IntegerType;
      case LONG -> DataTypes.LongType;
      case DECIMAL -> DataTypes.createDecimalType(30, 2);
      case STRING, DICTIONARY -> DataTypes.StringType;
      case VECTOR -> DataTypes.createArrayType(DataTypes.FloatType);
    };
  }

  /** Adds the options that declare the Lance types of a column with this shape. */
  void declare(String path, Map<String, String> options) {
    if (kind == Kind.DICTIONARY || kind == Kind.VECTOR) {
      String keys = path.contains(".value") ? "int32" : "int16";
      options.put(
          path + ".lance.type",
          kind == Kind.VECTOR ? "vector(3)" : "dictionary(string, %s)".formatted(keys));
    }
    for (int i = 0; i < children.size(); i++) {
      String step = kind == Kind.LIST ? "element" : kind == Kind.MAP ? "value" : "f" + i;
      children.get(i).declare(path + "." + step, options);
    }
  }

  /** Whether a row can be one that docs/types.md lists as beyond lance-core, even on its own. */
  boolean mayBeRefused(int listsAbove, boolean structInList) {
    boolean list = kind == Kind.LIST || kind == Kind.MAP;
    return (list && structInList)
        || (kind == Kind.DICTIONARY && listsAbove > 1)
        || children.stream()
            .anyMatch(
                child ->
                    child.mayBeRefused(
                        listsAbove + (list ? 1 : 0),
                        structInList || (kind == Kind.STRUCT && listsAbove > 0)));
  }

  Object value(long row) {
    return value(row, row);
  }

  private Object value(long row, long slot) {
    Run run = runs.floorEntry(row).getValue();
    long hash = XXH64.hashLong(slot, salt) >>> 1;
    long turn = (run.regular ? slot : hash >> 20) % run.period;
    if (turn < run.nulls) {
      return null;
    }
    boolean empty = turn < run.nulls + run.empties;
    int length = empty ? 0 : run.size < 3 ? 1 + run.size : 1 + (int) (hash % (2L * run.size));
    long number = empty ? 0 : hash % new long[] {1, 2, 100, 20_000, Long.MAX_VALUE}[run.size];
    return switch (kind) {
      case LIST -> items(row, slot, length);
      case MAP ->
          new ArrayBasedMapData(
              new GenericArrayData(IntStream.range(0, length).toArray()), items(row, slot, length));
      case STRUCT ->
          new GenericInternalRow(children.stream().map(child -> child.value(row, slot)).toArray());
      case BOOLEAN -> number % 2 == 1;
      case BYTE -> (byte) number;
      case INT -> (int) number;
      case LONG -> number;
      case DECIMAL -> Decimal.apply(number, 30, 2);
      case STRING ->
          UTF8String.fromString(empty ? "" : ("s" + number).repeat(hash % 4000 == 0 ? 2000 : 1));
      case DICTIONARY -> UTF8String.fromString(empty ? "" : "d" + number % 50_000);
      case VECTOR -> new GenericArrayData(new Object[] {1f, empty ? null : 2f, (float) number});
    };
  }

  private GenericArrayData items(long row, long slot, int length) {
    Object[] items = new Object[length];
    Arrays.setAll(items, i -> children.get(0).value(row, slot * length + i));
    return new GenericArrayData(items);
  }

  @Override
  public String toString() {
    return kind + (children.isEmpty() ? "" : children.toString());
  }
}
