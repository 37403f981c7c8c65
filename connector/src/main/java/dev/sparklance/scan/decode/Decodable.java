package dev.sparklance.scan.decode;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.decode.Shape;
import dev.sparklance.option.FileFormat;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.MetadataColumns;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.FragmentPruner;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.Ticks;
import dev.sparklance.schema.Widths;
import dev.sparklance.table.ColumnNames;
import java.security.Timestamp;
import java.time.Duration;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.commons.collections4.list.FixedSizeList;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.lance.shaded.guava.base.Utf8;

/**
 * Tells which reads the JVM can decode by itself. Whether it knows each file's encodings shows only
 * in that file.
 */
public final class Decodable {
  private static final Set<String> ROW_NUMBERS =
      Set.of(ColumnNames.ROW_ADDRESS, ColumnNames.ROW_ID, MetadataColumns.FRAGMENT_ID);

  private Decodable() {}

  /** Whether it can, and no index would find the rows sooner. */
  public static boolean includes(ReadSpec spec) {
    return shapes(spec).isPresent();
  }

  /** The shapes of the fields that a read returns or tests, by their ids. */
  static Optional<Map<Integer, Shape>> shapes(ReadSpec spec) {
    Snapshot snapshot = spec.snapshot();
    if (!spec.options().get(Settings.JVM_DECODER)
        || !snapshot.table().location().isLocal()
        || snapshot.format().isBefore(FileFormat.V2_1)
        || !spec.order().isEmpty()
        || !RowTests.canTest(spec.filter())
        || spec.filter().conjuncts().stream()
            .anyMatch(part -> FragmentPruner.indexFor(spec, part).isPresent())) {
      return Optional.empty();
    }
    Map<Integer, Shape> shapes = new HashMap<>();
    for (StructField column : spec.columns().fields()) {
      Optional<Field> field = snapshot.schema().find(List.of(column.name()));
      if (field.isPresent()
          ? !add(field.get(), column.dataType(), shapes)
          : !ROW_NUMBERS.contains(column.name())) {
        return Optional.empty();
      }
    }
    boolean tests =
        spec.filter()
            .and(spec.joinKeys())
            .columns()
            .allMatch(
                column ->
                    column.path().size() == 1
                        && snapshot
                            .schema()
                            .find(column.path())
                            .filter(
                                field ->
                                    Fields.id(field) == column.fieldId()
                                        && add(field, column.type(), shapes))
                            .isPresent());
    return tests ? Optional.of(shapes) : Optional.empty();
  }

  private static boolean add(Field field, DataType type, Map<Integer, Shape> shapes) {
    Optional<Shape> shape = shapeOf(field, SparkTypes.physical(type));
    shape.ifPresent(found -> shapes.put(Fields.id(field), found));
    return shape.isPresent();
  }

  /** Nothing unless Spark's values are the very ones that are stored. */
  private static Optional<Shape> shapeOf(Field field, DataType type) {
    ArrowType stored = field.getType();
    if (field.getDictionary() != null || Fields.isBlob(field) || Fields.isJson(field)) {
      return Optional.empty();
    }
    Optional<Shape> number = Optional.of(Shape.number(Byte.SIZE * Widths.scalar(stored)));
    return switch (stored.getTypeID()) {
      case Bool -> Optional.of(Shape.number(1));
      case Int -> number.filter(unused -> ((ArrowType.Int) stored).getIsSigned());
      case FloatingPoint -> number.filter(shape -> shape.bits() >= Float.SIZE);
      case Decimal ->
          number.filter(
              unused ->
                  type instanceof DecimalType decimal
                      && decimal.precision() <= Decimal.MAX_LONG_DIGITS()
                      && decimal.scale() == ((ArrowType.Decimal) stored).getScale());
      case Date, Time, Timestamp, Duration ->
          number.filter(unused -> Ticks.isSameUnit(stored, type));
      case Utf8, LargeUtf8, Binary -> Optional.of(Shape.STRING);
      case LargeBinary -> Optional.of(Shape.STRING).filter(unused -> type instanceof BinaryType);
      case FixedSizeList ->
          type instanceof ArrayType vector
                  && Fields.item(field).getType() instanceof ArrowType.FloatingPoint
              ? shapeOf(Fields.item(field), vector.elementType())
                  .map(
                      item ->
                          Shape.vector(
                              item.bits() * ((ArrowType.FixedSizeList) stored).getListSize()))
              : Optional.empty();
      default -> Optional.empty();
    };
  }
}
