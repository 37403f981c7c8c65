package dev.sparklance.write.column;

import dev.sparklance.error.Refusal;
import dev.sparklance.schema.Ticks;
import java.time.DateTimeException;
import java.time.ZoneId;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StringType;

/** Temporal values in another unit than Spark's, or given as text. Nothing is rounded. */
final class TicksWriter extends FixedWidthWriter {
  private final ArrowType stored;
  private final ZoneId sessionZone = DateTimeUtils.getZoneId(SQLConf.get().sessionLocalTimeZone());

  TicksWriter(Target target) {
    super(target);
    stored = target.field().getType();
  }

  @Override
  void writeValue(SpecializedGetters row, int ordinal) {
    if (stored instanceof ArrowType.Date) {
      put(row.getInt(ordinal) * Ticks.MILLIS_PER_DAY);
    } else if (target.source() instanceof StringType) {
      put(parse(row.getUTF8String(ordinal).toString()));
    } else {
      put(convert(row.getLong(ordinal)));
    }
  }

  private long parse(String text) {
    try {
      return Ticks.parse(text, stored, sessionZone);
    } catch (DateTimeException e) {
      throw target.refusal(
          "'" + text + "'",
          "it is not of that type. Write it like '%s'".formatted(Ticks.format(1, stored)));
    } catch (ArithmeticException e) {
      throw doesNotFit("'" + text + "'");
    }
  }

  private long convert(long value) {
    long nanosPerValue = stored instanceof ArrowType.Time ? 1 : Ticks.NANOS_PER_MICRO;
    long nanosPerTick = Ticks.nanosPerTick(stored);
    if (nanosPerTick >= nanosPerValue && value % (nanosPerTick / nanosPerValue) == 0) {
      return value / (nanosPerTick / nanosPerValue);
    }
    if (nanosPerTick < nanosPerValue && value == value * nanosPerValue / nanosPerValue) {
      return value * nanosPerValue;
    }
    throw doesNotFit(Ticks.format(value, nanosPerValue, stored));
  }

  private Refusal doesNotFit(String value) {
    return target.refusal(
        value, "its unit cannot hold that exactly. Truncate the value, or declare another unit");
  }
}
