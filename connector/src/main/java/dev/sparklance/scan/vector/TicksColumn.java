package dev.sparklance.scan.vector;

import dev.sparklance.schema.Ticks;
import dev.sparklance.schema.Widths;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Temporal values whose unit is not Spark's, converted exactly or presented as text. */
final class TicksColumn extends OffHeapColumn {
  private final long data;
  private final boolean narrow;
  private final ArrowType stored;
  private final ColumnContext context;
  private final long ticksPerMicro;
  private final long unitsPerTick;

  TicksColumn(DataType type, ValueVector vector, ArrowType stored, ColumnContext context) {
    super(type, vector);
    this.data = vector.getDataBuffer().memoryAddress();
    this.narrow = Widths.scalar(stored) == 4;
    this.stored = stored;
    this.context = context;
    long nanos = stored instanceof ArrowType.Date ? 1 : Ticks.nanosPerTick(stored);
    ticksPerMicro = Math.max(1, Ticks.NANOS_PER_MICRO / nanos);
    // Spark counts TIME in nanoseconds, though it keeps only whole microseconds.
    unitsPerTick =
        nanos * ticksPerMicro / (stored instanceof ArrowType.Time ? 1 : Ticks.NANOS_PER_MICRO);
  }

  @Override
  public int getInt(int row) {
    return isNullAt(row) ? 0 : Math.toIntExact(Math.floorDiv(ticks(row), Ticks.MILLIS_PER_DAY));
  }

  @Override
  public long getLong(int row) {
    if (isNullAt(row)) {
      return 0;
    }
    long ticks = ticks(row);
    if (ticks % ticksPerMicro != 0 && !context.truncatesNanos()) {
      throw context.refusal(
          Ticks.format(ticks, stored),
          "Spark keeps no digits below a microsecond. Set nanos=string to read it exactly, or the"
              + " option nanos=truncate to drop them");
    }
    try {
      long whole =
          stored instanceof ArrowType.Duration
              ? ticks / ticksPerMicro
              : Math.floorDiv(ticks, ticksPerMicro);
      return Math.multiplyExact(whole, unitsPerTick);
    } catch (ArithmeticException e) {
      throw context.refusal(ticks + " ticks", "that is beyond Spark's range. Leave the column out");
    }
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    return isNullAt(row) ? null : UTF8String.fromString(Ticks.format(ticks(row), stored));
  }

  private long ticks(int row) {
    return narrow
        ? Platform.getInt(null, data + 4L * row)
        : Platform.getLong(null, data + 8L * row);
  }
}
