package dev.sparklance.schema;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StringType;

/** Arithmetic and text for temporal values, which Arrow stores as ticks of some unit. */
public final class Ticks {
  public static final long NANOS_PER_MICRO = 1_000;
  public static final long MILLIS_PER_DAY = 86_400_000;
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private static final DateTimeFormatter DATE_AND_TIME =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .appendLiteral(' ')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .toFormatter(Locale.ROOT);

  private Ticks() {}

  public static boolean isTemporal(ArrowType type) {
    return type instanceof ArrowType.Date
        || type instanceof ArrowType.Time
        || type instanceof ArrowType.Timestamp
        || type instanceof ArrowType.Duration;
  }

  /** The nanoseconds in one tick of a timestamp, time or duration. */
  public static long nanosPerTick(ArrowType type) {
    TimeUnit unit =
        type instanceof ArrowType.Timestamp timestamp
            ? timestamp.getUnit()
            : type instanceof ArrowType.Time time
                ? time.getUnit()
                : ((ArrowType.Duration) type).getUnit();
    return switch (unit) {
      case SECOND -> NANOS_PER_SECOND;
      case MILLISECOND -> 1_000_000;
      case MICROSECOND -> 1_000;
      case NANOSECOND -> 1;
    };
  }

  /** Whether Spark's values of a type are the very numbers that are stored. */
  public static boolean isSameUnit(ArrowType stored, DataType type) {
    if (type instanceof IntegralType) {
      return true;
    }
    if (stored instanceof ArrowType.Date date) {
      return date.getUnit() == DateUnit.DAY;
    }
    return !(type instanceof StringType)
        && !(stored instanceof ArrowType.Time)
        && nanosPerTick(stored) == NANOS_PER_MICRO;
  }

  /** A date as days, or a timestamp or duration as whole microseconds. */
  public static Object toSpark(long ticks, ArrowType type) {
    if (type instanceof ArrowType.Date) {
      return (int) Math.floorDiv(ticks, MILLIS_PER_DAY);
    }
    return nanosPerTick(type) == 1
        ? Math.floorDiv(ticks, NANOS_PER_MICRO)
        : ticks * (nanosPerTick(type) / NANOS_PER_MICRO);
  }

  /** A value as exact text. An instant is in UTC, and a duration in ISO 8601. */
  public static String format(long ticks, ArrowType type) {
    return format(ticks, nanosPerTick(type), type);
  }

  /** Like {@link #format(long, ArrowType)}, for ticks of another length than the type's. */
  public static String format(long ticks, long nanosPerTick, ArrowType type) {
    Duration span = Duration.ofNanos(nanosPerTick).multipliedBy(ticks);
    if (type instanceof ArrowType.Timestamp timestamp) {
      String text = DATE_AND_TIME.format(Instant.EPOCH.plus(span).atOffset(ZoneOffset.UTC));
      return timestamp.getTimezone() == null ? text : text + "Z";
    }
    return type instanceof ArrowType.Time
        ? DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.MIDNIGHT.plus(span))
        : span.toString();
  }

  /**
   * The ticks that text stands for.
   *
   * @param zone applies to an instant that names none
   * @throws DateTimeException if the text is not of this type
   * @throws ArithmeticException if the type cannot hold it exactly
   */
  public static long parse(String text, ArrowType type, ZoneId zone) {
    Duration span = span(text.strip(), type, zone);
    Duration tick = Duration.ofNanos(nanosPerTick(type));
    long ticks = span.dividedBy(tick);
    if (!tick.multipliedBy(ticks).equals(span)) {
      throw new ArithmeticException("Not a whole number of ticks");
    }
    return ticks;
  }

  private static Duration span(String text, ArrowType type, ZoneId zone) {
    if (type instanceof ArrowType.Timestamp timestamp) {
      String iso = text.contains(":") ? text.replaceFirst(" ", "T") : text + "T00:00";
      if (timestamp.getTimezone() == null) {
        return Duration.between(Instant.EPOCH, LocalDateTime.parse(iso).toInstant(ZoneOffset.UTC));
      }
      TemporalAccessor parsed =
          DateTimeFormatter.ISO_DATE_TIME.parseBest(iso, ZonedDateTime::from, LocalDateTime::from);
      return Duration.between(
          Instant.EPOCH,
          Instant.from(parsed instanceof LocalDateTime local ? local.atZone(zone) : parsed));
    }
    return type instanceof ArrowType.Time
        ? Duration.ofNanos(LocalTime.parse(text).toNanoOfDay())
        : Duration.parse(text);
  }
}
