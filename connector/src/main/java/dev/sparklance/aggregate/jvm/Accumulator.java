package dev.sparklance.aggregate.jvm;

import dev.sparklance.engine.decode.Values;
import dev.sparklance.engine.scan.Substrait;
import dev.sparklance.spark.Scala;
import java.util.Arrays;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One SUM, COUNT, MIN or MAX for every group. */
final class Accumulator {
  /** The size up to which a batch may add to a sum. Eight times that fits a long. */
  private static final double MOST_ADDED = 0x1p60;

  private final Substrait.Operation operation;
  private final DataType type;
  private final @Nullable Term term;

  /** The columns whose NULL makes the argument NULL. */
  private final int[] inputs;

  private final long neutral;
  private long[] totals = {};
  private long[] nullCounts = {};
  private Term.Result pending = new Term.Result(new long[0], 0);
  private double added;

  Accumulator(JvmAggregation.Measure measure, StructType columns) {
    operation = measure.operation();
    type = measure.type();
    term =
        operation == Substrait.Operation.COUNT
            ? null
            : new TermCompiler(columns).as(measure.argument(), type);
    inputs =
        Scala.list(measure.argument().references().toSeq()).stream()
            .mapToInt(column -> columns.fieldIndex(column.name()))
            .toArray();
    neutral =
        operation == Substrait.Operation.MIN
            ? Long.MAX_VALUE
            : operation == Substrait.Operation.MAX ? Long.MIN_VALUE : 0;
  }

  /** Computes the argument for a batch. False if a long might not hold its sum. */
  boolean prepare(Values[] columns, int rows) {
    pending = term == null ? pending : term.of(columns, rows);
    return operation != Substrait.Operation.SUM || pending.bound() * rows <= MOST_ADDED;
  }

  /** Whether another batch might overflow a sum. */
  boolean isFull() {
    return added > 4 * MOST_ADDED;
  }

  /** Takes the batch that was prepared. */
  void add(Values[] columns, int[] groups, int rows, int groupCount) {
    if (groupCount > totals.length) {
      int known = totals.length;
      totals = Arrays.copyOf(totals, 2 * groupCount);
      nullCounts = Arrays.copyOf(nullCounts, totals.length);
      Arrays.fill(totals, known, totals.length, neutral);
    }
    long[] values = withoutNulls(columns, groups, rows);
    long[] into = totals;
    if (operation == Substrait.Operation.SUM && type instanceof DoubleType) {
      for (int i = 0; i < rows; i++) {
        into[groups[i]] =
            Double.doubleToRawLongBits(
                Double.longBitsToDouble(into[groups[i]]) + Double.longBitsToDouble(values[i]));
      }
    } else if (operation == Substrait.Operation.SUM) {
      added += pending.bound() * rows;
      for (int i = 0; i < rows; i++) {
        into[groups[i]] += values[i];
      }
    } else if (operation == Substrait.Operation.MIN) {
      for (int i = 0; i < rows; i++) {
        into[groups[i]] = Math.min(into[groups[i]], values[i]);
      }
    } else if (operation == Substrait.Operation.MAX) {
      for (int i = 0; i < rows; i++) {
        into[groups[i]] = Math.max(into[groups[i]], values[i]);
      }
    }
  }

  /** {@code rows} are all those of the group. */
  @Nullable Object resultOf(int group, long rows) {
    long count = rows - nullCounts[group];
    if (operation == Substrait.Operation.COUNT) {
      return count;
    }
    return count == 0 ? null : JvmAggregation.valueOf(totals[group], type);
  }

  /** Counts the NULLs, and gives them a value that changes no total. */
  private long[] withoutNulls(Values[] columns, int[] groups, int rows) {
    long[] nulls = null;
    for (int input : inputs) {
      long[] more = columns[input].nulls();
      nulls = nulls == null ? more : more == null ? nulls : either(nulls, more, rows);
    }
    if (nulls == null) {
      return pending.values();
    }
    long[] values = Arrays.copyOf(pending.values(), rows);
    for (int i = 0; i < rows; i++) {
      if (nulls[i] != 0) {
        nullCounts[groups[i]]++;
        values[i] = neutral;
      }
    }
    return values;
  }

  private static long[] either(long[] some, long[] others, int rows) {
    long[] both = new long[rows];
    Arrays.setAll(both, i -> some[i] | others[i]);
    return both;
  }
}
