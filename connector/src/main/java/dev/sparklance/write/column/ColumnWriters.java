package dev.sparklance.write.column;

import dev.sparklance.schema.Fields;
import dev.sparklance.schema.Ticks;
import dev.sparklance.schema.Widths;
import java.security.Timestamp;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;

/** Picks the writer for a field and the Spark type that feeds it. */
final class ColumnWriters {
  private static final int OFFSET_WIDTH = 4;

  private ColumnWriters() {}

  static ColumnWriter of(Target target) {
    Field field = target.field();
    ArrowType stored = field.getType();
    DataType source = target.source();
    if (field.getDictionary() != null) {
      return new DictionaryWriter(target);
    }
    if (Fields.isJson(field) || Fields.isBlobV2(field)) {
      return Fields.isJson(field) ? new JsonWriter(target) : new BlobWriter(target);
    }
    boolean sameWidth =
        !(source instanceof DecimalType) && source.defaultSize() == Widths.scalar(stored);
    return switch (stored.getTypeID()) {
      case Null, Bool -> new BooleanWriter(target);
      case Int ->
          sameWidth && ((ArrowType.Int) stored).getIsSigned()
              ? new PrimitiveWriter(target)
              : new IntegerWriter(target);
      case FloatingPoint -> sameWidth ? new PrimitiveWriter(target) : new FloatWriter(target);
      case Decimal -> new DecimalWriter(target);
      case Date, Time, Timestamp, Duration ->
          Ticks.isSameUnit(stored, source) ? new PrimitiveWriter(target) : new TicksWriter(target);
      case Utf8, LargeUtf8, Binary, LargeBinary -> new BytesWriter(target);
      case FixedSizeBinary -> new FixedBinaryWriter(target);
      case List, LargeList -> new ListWriter(target);
      case FixedSizeList -> new VectorWriter(target);
      case Map -> new MapWriter(target);
      case Struct -> new StructWriter(target);
      default -> throw new IllegalStateException("No writer for " + stored);
    };
  }

  /** The bytes that a value takes before its own contents, which its writer counts. */
  static long leastWidth(Field field) {
    return field.getType() instanceof ArrowType.Struct
        ? field.getChildren().stream().mapToLong(ColumnWriters::leastWidth).sum()
        : Widths.fixed(field).orElse(OFFSET_WIDTH);
  }
}
