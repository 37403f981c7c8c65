package dev.sparklance.schema;

import java.security.Timestamp;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.OptionalLong;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.Decimal;

/** How many bytes a value takes in Arrow's buffers. */
public final class Widths {
  private Widths() {}

  /** The width of every value of a field, or nothing if it varies. */
  public static OptionalLong fixed(Field field) {
    ArrowType type = field.getType();
    if (type instanceof ArrowType.FixedSizeList vector) {
      return fixed(Fields.item(field)).stream().map(item -> item * vector.getListSize()).findAny();
    }
    if (Fields.isPlainStruct(field)) {
      List<OptionalLong> widths = field.getChildren().stream().map(Widths::fixed).toList();
      return widths.contains(OptionalLong.empty())
          ? OptionalLong.empty()
          : OptionalLong.of(widths.stream().mapToLong(OptionalLong::getAsLong).sum());
    }
    int width = scalar(type);
    return width < 0 ? OptionalLong.empty() : OptionalLong.of(width);
  }

  /** The width of a type that has no children, or -1 if it varies. */
  public static int scalar(ArrowType type) {
    return switch (type.getTypeID()) {
      case Null -> 0;
      case Bool -> 1;
      case Int -> ((ArrowType.Int) type).getBitWidth() / 8;
      case FloatingPoint -> 2 << ((ArrowType.FloatingPoint) type).getPrecision().getFlatbufID();
      case Decimal -> ((ArrowType.Decimal) type).getBitWidth() / 8;
      case Date -> ((ArrowType.Date) type).getUnit() == DateUnit.DAY ? 4 : 8;
      case Time -> ((ArrowType.Time) type).getBitWidth() / 8;
      case Timestamp, Duration -> 8;
      case FixedSizeBinary -> ((ArrowType.FixedSizeBinary) type).getByteWidth();
      default -> -1;
    };
  }
}
