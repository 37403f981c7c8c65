package dev.sparklance.schema;

import dev.sparklance.error.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.sql.types.YearMonthIntervalType;

/** Turns Spark's columns, with the Lance types declared for them, into the fields to store. */
public final class FieldBuilder {
  private static final StructType VARIANT =
      new StructType()
          .add("value", DataTypes.BinaryType, false)
          .add("metadata", DataTypes.BinaryType, false);

  /** A place in the schema that is to get a Lance type. */
  private record Slot(String path, String name, DataType type, boolean nullable) {
    Slot child(String step, String childName, DataType childType, boolean childNullable) {
      return new Slot(path + "." + step, childName, childType, childNullable);
    }
  }

  private final Declarations declarations;
  private final SparkTypes sparkTypes;

  public FieldBuilder(Declarations declarations, SparkTypes sparkTypes) {
    this.declarations = declarations;
    this.sparkTypes = sparkTypes;
  }

  public List<Field> build(StructType columns) {
    List<Field> fields = children("", CharVarcharUtils.getRawSchema(columns));
    declarations.requireAllTaken();
    return fields;
  }

  private List<Field> children(String prefix, StructType struct) {
    List<Field> fields = new ArrayList<>();
    for (StructField column : struct.fields()) {
      Slot slot =
          new Slot(prefix + column.name(), column.name(), column.dataType(), column.nullable());
      Field field = field(slot, FieldMetadata.declaredType(column.metadata()));
      fields.add(
          Fields.withMetadata(
              field, metadata -> metadata.putAll(FieldMetadata.toLance(column.metadata()))));
    }
    return fields;
  }

  private Field field(Slot slot, Optional<String> inherited) {
    Optional<String> declared = declarations.take(slot.path()).or(() -> inherited);
    try {
      return field(
          slot, declared.map(TypeSpec::parse).orElseGet(() -> DefaultTypes.of(slot.type())));

    } catch (Refusal e) {
      throw e.ofColumn(
          why ->
              "Column '%s' of type %s cannot be stored%s: %s."
                  .formatted(
                      slot.path(),
                      slot.type().sql(),
                      declared.map(type -> " as '" + type + "'").orElse(""),
                      why));
    }
  }

  private Field field(Slot slot, TypeSpec spec) {
    Field field = shape(slot, spec);
    DataType type = slot.type();
    boolean needsSparkType =
        type instanceof UserDefinedType<?>
            || type instanceof VariantType
            || type instanceof YearMonthIntervalType
            || (type instanceof DayTimeIntervalType
                && !type.equals(DataTypes.createDayTimeIntervalType()))
            || (SparkTypes.isTime(type) && !type.equals(sparkTypes.type(field)))
            || (type instanceof StringType && !type.equals(DataTypes.StringType));
    if (needsSparkType) {
      String stored = DefaultTypes.of(type).word();
      boolean isVector = MlVectors.is(type) && field.getType() instanceof ArrowType.FixedSizeList;
      require(
          isVector
              || LanceTypeNames.describe(field)
                  .word()
                  .replace("large_", "")
                  .replace("time32", "time64")
                  .equals(stored),
          MlVectors.is(type) ? "it needs vector(N)" : "it needs " + stored);

      return Fields.with(
          field, Fields.SPARK_TYPE, type instanceof UserDefinedType<?> ? type.json() : type.sql());
    }
    DataType presented = sparkTypes.type(field);
    require(
        !(type instanceof AtomicType || presented instanceof AtomicType)
            || converts(type, presented),
        "Spark sees that type as %s. Cast the column first".formatted(presented.sql()));
    return field;
  }

  private Field shape(Slot slot, TypeSpec spec) {
    DataType type = SparkTypes.physical(slot.type());
    return switch (spec.name()) {
      case "list" -> list(slot, ArrowType.List.INSTANCE, spec, 0);
      case "large_list" -> list(slot, ArrowType.LargeList.INSTANCE, spec, 0);
      case "vector" -> list(slot, new ArrowType.FixedSizeList(LanceTypeNames.width(spec)), spec, 1);
      case "multivector" ->
          shape(slot, TypeSpec.of("list", new TypeSpec("vector", spec.arguments())));
      case "map" -> map(slot, spec);
      case "struct" -> {
        require(type instanceof StructType || type instanceof VariantType, "it is not a struct");
        List<Field> children =
            children(slot.path() + ".", type instanceof StructType struct ? struct : VARIANT);
        yield Fields.withChildren(leaf(slot, ArrowType.Struct.INSTANCE), children);
      }
      case "json" ->
          Fields.with(leaf(slot, ArrowType.LargeBinary.INSTANCE), Fields.EXTENSION, Fields.JSON);
      case "blob" -> Fields.blob(slot.name(), slot.nullable());
      case "dictionary" -> dictionary(slot, spec);
      default -> leaf(slot, LanceTypeNames.scalar(spec));
    };
  }

  private Field list(Slot slot, ArrowType listType, TypeSpec spec, int itemArgument) {
    spec.requireAtMost(itemArgument + 1);
    ArrayType array =
        MlVectors.asArray(slot.type()).orElseThrow(() -> Refusal.invalidType("it is not an array"));
    // Lance does not keep the nullability of a vector's items.
    boolean nullable = array.containsNull() || listType instanceof ArrowType.FixedSizeList;
    Field item =
        nested(
            slot.child("element", "item", array.elementType(), nullable),
            spec.optionalArgument(itemArgument));
    return Fields.of(slot.name(), listType, slot.nullable(), item);
  }

  private Field map(Slot slot, TypeSpec spec) {
    spec.requireAtMost(2);
    if (!(SparkTypes.physical(slot.type()) instanceof MapType map)) {
      throw Refusal.invalidType("it is not a map");
    }
    Field key = nested(slot.child("key", "key", map.keyType(), false), spec.optionalArgument(0));
    Field value =
        nested(
            slot.child("value", "value", map.valueType(), map.valueContainsNull()),
            spec.optionalArgument(1));
    return Fields.of(
        slot.name(),
        new ArrowType.Map(false),
        slot.nullable(),
        Fields.of("entries", ArrowType.Struct.INSTANCE, false, key, value));
  }

  private Field nested(Slot slot, Optional<TypeSpec> spec) {
    return field(slot, spec.map(TypeSpec::toString));
  }

  private static Field dictionary(Slot slot, TypeSpec spec) {
    spec.requireAtMost(2);
    TypeSpec values = spec.optionalArgument(0).orElseGet(() -> DefaultTypes.of(slot.type()));
    require(
        values.name().matches("(large_)?(string|binary)|u?int\\d+"),
        "a dictionary holds strings, binaries or integers");
    ArrowType keys = LanceTypeNames.scalar(spec.optionalArgument(1).orElse(TypeSpec.of("int32")));
    require(keys instanceof ArrowType.Int, "a dictionary's keys are integers");
    DictionaryEncoding encoding = new DictionaryEncoding(0, false, (ArrowType.Int) keys);
    return new Field(
        slot.name(),
        new FieldType(slot.nullable(), LanceTypeNames.scalar(values), encoding),
        List.of());
  }

  private static Field leaf(Slot slot, ArrowType type) {
    return Fields.of(slot.name(), type, slot.nullable());
  }

  /** Whether values of one type can go into a column of the other, or fail one by one. */
  private static boolean converts(DataType from, DataType to) {
    if (from instanceof IntegralType) {
      return to instanceof IntegralType || to instanceof DecimalType;
    }
    if (from instanceof DecimalType decimal) {
      return (to instanceof DecimalType wider && wider.scale() >= decimal.scale())
          || (to instanceof IntegralType && decimal.scale() == 0);
    }
    boolean fromFloat = from instanceof FloatType || from instanceof DoubleType;
    return from.equals(to)
        || (fromFloat && (to instanceof FloatType || to instanceof DoubleType))
        || (from instanceof StringType && SparkTypes.isTime(to));
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw Refusal.invalidType(otherwise);
    }
  }
}
