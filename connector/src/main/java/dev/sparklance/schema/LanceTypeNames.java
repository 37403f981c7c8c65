package dev.sparklance.schema;

import dev.sparklance.error.Refusal;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** The names of Lance's types, in both directions. */
public final class LanceTypeNames {
  private static final int MAX_WIDTH = 1 << 24;
  private static final List<String> UNITS = List.of("s", "ms", "us", "ns");
  private static final Map<String, ArrowType> PLAIN = new LinkedHashMap<>();

  static {
    PLAIN.put("null", ArrowType.Null.INSTANCE);
    PLAIN.put("bool", ArrowType.Bool.INSTANCE);
    for (int bits = 8; bits <= 64; bits *= 2) {
      PLAIN.put("int" + bits, new ArrowType.Int(bits, true));
      PLAIN.put("uint" + bits, new ArrowType.Int(bits, false));
    }
    PLAIN.put("float16", new ArrowType.FloatingPoint(FloatingPointPrecision.HALF));
    PLAIN.put("float32", new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE));
    PLAIN.put("float64", new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE));
    PLAIN.put("string", ArrowType.Utf8.INSTANCE);
    PLAIN.put("large_string", ArrowType.LargeUtf8.INSTANCE);
    PLAIN.put("binary", ArrowType.Binary.INSTANCE);
    PLAIN.put("large_binary", ArrowType.LargeBinary.INSTANCE);
    PLAIN.put("date32", new ArrowType.Date(DateUnit.DAY));
    PLAIN.put("date64", new ArrowType.Date(DateUnit.MILLISECOND));
    PLAIN.put("struct", ArrowType.Struct.INSTANCE);
  }

  private LanceTypeNames() {}

  /** The declaration that gives a field this type. A struct's fields have their own. */
  public static TypeSpec describe(Field field) {
    if (Fields.isBlob(field) || Fields.isJson(field)) {
      return TypeSpec.of(Fields.isJson(field) ? "json" : "blob");
    }
    ArrowType type = field.getType();
    if (field.getDictionary() != null) {
      return TypeSpec.of(
          "dictionary", describe(type), describe(field.getDictionary().getIndexType()));
    }
    if (type instanceof ArrowType.FixedSizeList vector) {
      return TypeSpec.of("vector", vector.getListSize(), describe(Fields.item(field)));
    }
    if (type instanceof ArrowType.List) {
      TypeSpec item = describe(Fields.item(field));
      return item.word().equals("vector")
          ? new TypeSpec("multivector", item.arguments())
          : TypeSpec.of("list", item);
    }
    if (type instanceof ArrowType.LargeList) {
      return TypeSpec.of("large_list", describe(Fields.item(field)));
    }
    if (type instanceof ArrowType.Map) {
      List<Field> entry = Fields.item(field).getChildren();
      return TypeSpec.of("map", describe(entry.get(0)), describe(entry.get(1)));
    }
    return describe(type);
  }

  private static TypeSpec describe(ArrowType type) {
    if (type instanceof ArrowType.FixedSizeBinary binary) {
      return TypeSpec.of("fixed_binary", binary.getByteWidth());
    }
    if (type instanceof ArrowType.Decimal decimal) {
      return TypeSpec.of(
          "decimal" + decimal.getBitWidth(), decimal.getPrecision(), decimal.getScale());
    }
    if (type instanceof ArrowType.Timestamp timestamp) {
      return timestamp.getTimezone() == null
          ? TypeSpec.of("timestamp", name(timestamp.getUnit()))
          : TypeSpec.of("timestamp", name(timestamp.getUnit()), timestamp.getTimezone());
    }
    if (type instanceof ArrowType.Time time) {
      return TypeSpec.of("time" + time.getBitWidth(), name(time.getUnit()));
    }
    if (type instanceof ArrowType.Duration duration) {
      return TypeSpec.of("duration", name(duration.getUnit()));
    }
    return TypeSpec.of(
        PLAIN.entrySet().stream()
            .filter(entry -> entry.getValue().equals(type))
            .map(Map.Entry::getKey)
            .findFirst()
            .orElse(type.toString()));
  }

  /** The Arrow type of a declaration that holds no other type. */
  public static ArrowType scalar(TypeSpec spec) {
    String name = spec.name();
    spec.requireAtMost(name.matches("decimal.*|timestamp") ? 2 : PLAIN.containsKey(name) ? 0 : 1);
    return switch (name) {
      case "fixed_binary" -> new ArrowType.FixedSizeBinary(width(spec));
      case "decimal128" -> decimal(spec, 38, 128);
      case "decimal256" -> decimal(spec, 76, 256);
      case "time32" -> new ArrowType.Time(unit(spec, UNITS.subList(0, 2)), 32);
      case "time64" -> new ArrowType.Time(unit(spec, UNITS.subList(2, 4)), 64);
      case "duration" -> new ArrowType.Duration(unit(spec, UNITS));
      case "timestamp" ->
          new ArrowType.Timestamp(
              unit(spec, UNITS), spec.optionalArgument(1).map(LanceTypeNames::zone).orElse(null));
      default -> {
        ArrowType type = PLAIN.get(name);
        if (type == null) {
          throw Refusal.invalidType(
              "'%s' is not a Lance type. Examples are vector(768), uint8, large_string, timestamp(ms, UTC), json and blob"
                  .formatted(spec.word()));
        }
        yield type;
      }
    };
  }

  static int width(TypeSpec spec) {
    return spec.number(0, 1, MAX_WIDTH);
  }

  private static ArrowType decimal(TypeSpec spec, int maxPrecision, int bits) {
    int precision = spec.number(0, 1, maxPrecision);
    return new ArrowType.Decimal(precision, spec.number(1, -maxPrecision, precision), bits);
  }

  private static String zone(TypeSpec zone) {
    // A zone with a colon aborts the JVM inside lance-core.
    if (zone.word().matches("[+-](0\\d|1[0-8])[0-5]\\d")) {
      return zone.word();
    }
    return ZoneId.getAvailableZoneIds().stream()
        .filter(zone.word()::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(
            () ->
                Refusal.invalidType(
                    "'%s' is not a time zone such as UTC, Asia/Kolkata or +0530"
                        .formatted(zone.word())));
  }

  private static TimeUnit unit(TypeSpec spec, List<String> allowed) {
    String unit = spec.argument(0).name();
    if (!allowed.contains(unit)) {
      throw Refusal.invalidType("the unit of %s is one of %s".formatted(spec.word(), allowed));
    }
    return TimeUnit.fromFlatbufID((short) UNITS.indexOf(unit));
  }

  private static String name(TimeUnit unit) {
    return UNITS.get(unit.getFlatbufID());
  }
}
