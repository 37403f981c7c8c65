package dev.sparklance.layout;

import dev.sparklance.error.Refusal;
import java.io.Serializable;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * One part of a partitioning: a column, or a transform of it. Times are cut in UTC, so that a row's
 * partition does not depend on the session.
 *
 * @param buckets their number, or 0 for another kind
 */
public record PartitionField(Kind kind, List<String> column, int buckets) implements Serializable {

  public enum Kind {
    IDENTITY,
    YEARS,
    MONTHS,
    DAYS,
    HOURS,
    BUCKET;

    /** Takes Iceberg's spellings too, such as {@code day}. */
    public static Optional<Kind> named(String name) {
      String typed = name.toLowerCase(Locale.ROOT);
      return Arrays.stream(values())
          .filter(kind -> kind.toString().equals(typed) || kind.singular().equals(typed))
          .findFirst();
    }

    private String singular() {
      return toString().replaceFirst("s$", "");
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private static final int MOST_BUCKETS = 100_000;
  private static final long MICROS_PER_HOUR = 3_600_000_000L;
  private static final long MICROS_PER_DAY = 24 * MICROS_PER_HOUR;

  static PartitionField of(Transform transform) {
    Kind kind = Kind.named(transform.name()).orElse(null);
    List<?> numbers =
        Arrays.stream(transform.arguments())
            .filter(Literal.class::isInstance)
            .map(argument -> ((Literal<?>) argument).value())
            .toList();
    if (kind == null
        || transform.references().length != 1
        || numbers.size() != (kind == Kind.BUCKET ? 1 : 0)) {
      throw Refusal.unsupported(
          "it cannot be partitioned by %s. Give a column, or years, months, days, hours or bucket of one column."
              .formatted(transform.describe()));
    }
    long buckets =
        !numbers.isEmpty() && numbers.get(0) instanceof Number number ? number.longValue() : 0;
    if (kind == Kind.BUCKET && (buckets < 1 || buckets > MOST_BUCKETS)) {
      throw Refusal.invalidArgument(
          "it cannot be partitioned by %s. Give from 1 to %d buckets."
              .formatted(transform.describe(), MOST_BUCKETS));
    }
    return new PartitionField(kind, List.of(transform.references()[0].fieldNames()), (int) buckets);
  }

  /** What SHOW PARTITIONS and DROP PARTITION call it. */
  public String name() {
    return String.join(".", column) + (kind == Kind.IDENTITY ? "" : "_" + kind.singular());
  }

  public Transform toTransform() {
    String name = Layout.quote(column);
    return switch (kind) {
      case IDENTITY -> Expressions.identity(name);
      case YEARS -> Expressions.years(name);
      case MONTHS -> Expressions.months(name);
      case DAYS -> Expressions.days(name);
      case HOURS -> Expressions.hours(name);
      case BUCKET -> Expressions.bucket(buckets, name);
    };
  }

  public PartitionField on(List<String> other) {
    return new PartitionField(kind, other, buckets);
  }

  /** Whether it applies to a column of this type, which is one that can be ordered. */
  public boolean accepts(DataType type) {
    return switch (kind) {
      case IDENTITY, BUCKET -> true;
      case YEARS, MONTHS, DAYS, HOURS ->
          type instanceof TimestampType
              || type instanceof TimestampNTZType
              || (type instanceof DateType && kind != Kind.HOURS);
    };
  }

  /** A month is its first day, and an hour its start. */
  public DataType resultType(DataType type) {
    return switch (kind) {
      case IDENTITY, HOURS -> type;
      case YEARS, BUCKET -> DataTypes.IntegerType;
      case MONTHS, DAYS -> DataTypes.DateType;
    };
  }

  /** Values are in Spark's internal form. All but a bucket keep their order. */
  public @Nullable Object apply(@Nullable Object value) {
    if (value == null) {
      return kind == Kind.BUCKET ? BucketHash.bucket(null, buckets) : null;
    }
    return switch (kind) {
      case IDENTITY -> PartitionKey.normalized(value);
      case YEARS -> Integer.valueOf(LocalDate.ofEpochDay(day(value)).getYear());
      case MONTHS ->
          Integer.valueOf((int) LocalDate.ofEpochDay(day(value)).withDayOfMonth(1).toEpochDay());
      case DAYS -> Integer.valueOf(day(value));
      case HOURS -> Long.valueOf((Long) value - Math.floorMod((Long) value, MICROS_PER_HOUR));
      case BUCKET -> Integer.valueOf(BucketHash.bucket(value, buckets));
    };
  }

  private static int day(Object value) {
    return value instanceof Long micros
        ? (int) Math.floorDiv(micros, MICROS_PER_DAY)
        : (Integer) value;
  }

  @Override
  public String toString() {
    String name = Layout.quote(column);
    return kind == Kind.IDENTITY
        ? name
        : kind == Kind.BUCKET
            ? "bucket(%d, %s)".formatted(buckets, name)
            : "%s(%s)".formatted(kind, name);
  }
}
