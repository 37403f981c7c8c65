package dev.sparklance.scan.vector;

import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.Ticks;
import dev.sparklance.schema.Widths;
import java.security.Timestamp;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;

/** Picks the column that presents an Arrow vector as a Spark type. */
public final class Columns {
  private static final StructType VARIANT =
      new StructType().add("value", DataTypes.BinaryType).add("metadata", DataTypes.BinaryType);

  private Columns() {}

  /** Row ids and row addresses, which are uint64 but never use the top bit. */
  public static ColumnVector ofRowNumbers(FieldVector vector) {
    return new PrimitiveColumn(DataTypes.LongType, vector);
  }

  /** {@code type} may leave out fields of structs, at any depth. */
  public static ColumnVector of(FieldVector vector, DataType sparkType, ColumnContext context) {
    DataType type = SparkTypes.physical(sparkType);
    DictionaryEncoding dictionary = vector.getField().getDictionary();
    if (dictionary != null) {
      return new DictionaryColumn(
          (BaseIntVector) vector,
          of(context.batch().dictionaries().lookup(dictionary.getId()).getVector(), type, context));
    }
    ArrowType stored = vector.getField().getType();
    return switch (stored.getTypeID()) {
      case Null, Bool -> new PrimitiveColumn(type, vector);
      case Int -> {
        if (((ArrowType.Int) stored).getIsSigned()) {
          yield new PrimitiveColumn(type, vector);
        }
        yield type instanceof DecimalType
            ? new DecimalColumn(type, vector, stored)
            : new WidenedColumn(type, vector);
      }
      case FloatingPoint ->
          Widths.scalar(stored) == 2
              ? new WidenedColumn(type, vector)
              : new PrimitiveColumn(type, vector);
      case Decimal -> new DecimalColumn(type, vector, stored);
      case Date, Time, Timestamp, Duration ->
          Ticks.isSameUnit(stored, type)
              ? new PrimitiveColumn(type, vector)
              : new TicksColumn(type, vector, stored, context);
      case Utf8, LargeUtf8, Binary, FixedSizeBinary -> new BytesColumn(type, vector);
      // Lance turns JSON into text only at the top level.
      case LargeBinary ->
          type instanceof StringType ? new JsonColumn(vector) : new BytesColumn(type, vector);
      case List, LargeList, FixedSizeList ->
          type instanceof StructType
              ? new MlVectorColumn(type, vector)
              : new ListColumn(
                  type,
                  vector,
                  of(
                      vector.getChildrenFromFields().get(0),
                      ((ArrayType) type).elementType(),
                      context.child("element")));
      case Map ->
          new ListColumn(
              type,
              vector,
              entries(vector.getChildrenFromFields().get(0), (MapType) type, context));
      case Struct ->
          type instanceof BinaryType || type.equals(SparkTypes.VERBATIM_BLOB)
              ? new BlobColumn(type, context.blobs((StructVector) vector), BlobColumn.Part.BYTES)
              : struct((StructVector) vector, type, context);
      default -> throw new IllegalStateException("No column for " + stored);
    };
  }

  private static ColumnVector entries(FieldVector entries, MapType type, ColumnContext context) {
    List<FieldVector> parts = entries.getChildrenFromFields();
    return new StructColumn(
        type,
        List.of(
            of(parts.get(0), type.keyType(), context.child("key")),
            of(parts.get(1), type.valueType(), context.child("value"))),
        new BitSet());
  }

  private static ColumnVector struct(StructVector vector, DataType type, ColumnContext context) {
    List<ColumnVector> children =
        Arrays.stream((type instanceof StructType struct ? struct : VARIANT).fields())
            .map(
                field ->
                    of(child(vector, field.name()), field.dataType(), context.child(field.name())))
            .toList();
    return new StructColumn(type, children, StructColumn.nullsOf(vector));
  }

  /** A struct's field by its exact name. */
  public static FieldVector child(FieldVector struct, String name) {
    return struct.getChildrenFromFields().stream()
        .filter(child -> child.getName().equals(name))
        .findFirst()
        .orElseThrow();
  }
}
