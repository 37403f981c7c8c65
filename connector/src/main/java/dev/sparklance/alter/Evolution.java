package dev.sparklance.alter;

import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.raise_error;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.transform;
import static org.apache.spark.sql.functions.transform_keys;
import static org.apache.spark.sql.functions.transform_values;
import static org.apache.spark.sql.functions.when;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.error.Refusal;
import dev.sparklance.schema.FieldMetadata;
import dev.sparklance.storage.TableRef;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Works out how a table's schema grows to take a source's values. A field is added or widened, and
 * never given a type that would change what it holds. Where it keeps its type, an incoming value is
 * converted, and fails the statement if that would change it.
 */
public final class Evolution {
  /** Turns a source's value into one of the field's type. */
  public interface Conversion extends UnaryOperator<Column> {}

  /** A field, with the Lance type declared for it or for the list or map that it is in. */
  private record Place(List<String> path, DataType type, String lanceType) {
    Place below(String step, DataType inner) {
      return new Place(append(path, step), inner, lanceType);
    }

    Place below(StructField field) {
      String key = FieldMetadata.LANCE_TYPE;
      return new Place(
          append(path, field.name()),
          field.dataType(),
          field.metadata().contains(key) ? field.metadata().getString(key) : "");
    }
  }

  private final Snapshot table;
  private final StructType columns;
  private final boolean byName;
  private final Set<String> fixed;
  private final Place root;
  private final Map<List<String>, StructField> added = new LinkedHashMap<>();
  private final Map<List<String>, DataType> widened = new LinkedHashMap<>();

  /**
   * Unless {@code byName}, a source's fields match the table's by position. The {@code fixed}
   * columns are not widened.
   */
  public Evolution(Snapshot table, StructType columns, boolean byName, Set<String> fixed) {
    this.fixed = fixed;
    this.columns = columns;
    this.table = table;
    this.byName = byName;
    this.root = new Place(List.of(), columns, "");
  }

  /** Makes room for a source's columns. One that needs no conversion gets none. */
  public List<Optional<Conversion>> admit(StructType source) {
    return admitFields(root, columns, source);
  }

  /** Makes room for one column, or for one field within structs. */
  public Optional<Conversion> admit(List<String> path, DataType type) {
    Place place = root;
    for (int depth = 0; depth < path.size(); depth++) {
      if (!(place.type() instanceof StructType struct)) {
        return Optional.empty();
      }
      Optional<StructField> known = named(struct, path.get(depth));
      if (known.isEmpty()) {
        return admitField(place, known, nested(path.subList(depth, path.size()), type));
      }
      place = place.below(known.get());
    }
    return fit(place, type);
  }

  private static StructField nested(List<String> path, DataType type) {
    return DataTypes.createStructField(
        path.get(0),
        path.size() == 1 ? type : new StructType().add(nested(path.subList(1, path.size()), type)),
        true);
  }

  public boolean hasColumn(String name) {
    return named(columns, name).isPresent();
  }

  public boolean addsFields() {
    return !added.isEmpty();
  }

  /** The new fields, by their paths. */
  Map<List<String>, StructField> added() {
    return added;
  }

  Map<List<String>, DataType> widened() {
    return widened;
  }

  /** All that was admitted, as ALTER TABLE would ask for it. */
  public List<TableChange> changes() {
    List<TableChange> changes = new ArrayList<>();
    widened.forEach(
        (path, type) ->
            changes.add(TableChange.updateColumnType(path.toArray(String[]::new), type)));
    added.forEach(
        (path, field) ->
            changes.add(TableChange.addColumn(path.toArray(String[]::new), field.dataType())));
    return changes;
  }

  private List<Optional<Conversion>> admitFields(
      Place parent, StructType stored, StructType given) {
    List<Optional<Conversion>> conversions = new ArrayList<>();
    for (int i = 0; i < given.size(); i++) {
      StructField field = given.fields()[i];
      Optional<StructField> known =
          byName ? named(stored, field.name()) : Arrays.stream(stored.fields()).skip(i).findFirst();
      conversions.add(admitField(parent, known, field));
    }
    return conversions;
  }

  private Optional<Conversion> admitField(
      Place parent, Optional<StructField> known, StructField field) {
    if (known.isPresent()) {
      return fit(parent.below(known.get()), field.dataType());
    }
    added.merge(
        append(parent.path(), field.name()),
        new StructField(field.name(), field.dataType().asNullable(), true, field.metadata()),
        (first, second) ->
            new StructType().add(first).merge(new StructType().add(second), true).fields()[0]);
    return Optional.empty();
  }

  private Optional<Conversion> fit(Place place, DataType given) {
    DataType stored = place.type();
    if (stored instanceof StructType fields && given instanceof StructType other) {
      return fitStruct(other, admitFields(place, fields, other));
    }
    if (stored instanceof ArrayType array && given instanceof ArrayType other) {
      return fit(place.below("element", array.elementType()), other.elementType())
          .map(item -> value -> transform(value, (Column each) -> item.apply(each)));
    }
    if (stored instanceof MapType map && given instanceof MapType other) {
      Optional<Conversion> keys = fit(place.below("key", map.keyType()), other.keyType());
      Optional<Conversion> values = fit(place.below("value", map.valueType()), other.valueType());
      return keys.isEmpty() && values.isEmpty()
          ? Optional.empty()
          : Optional.of(
              value ->
                  transform_values(
                      transform_keys(value, (key, item) -> convert(keys, key)),
                      (key, item) -> convert(values, item)));
    }
    if (stored.equals(given)) {
      return Optional.empty();
    }
    if (given instanceof NullType) {
      return Optional.of(value -> value.cast(stored.asNullable()));
    }
    // Spark says what is wrong with types of different shapes.
    return stored instanceof NullType
            || (stored instanceof AtomicType && given instanceof AtomicType)
        ? fitScalar(place, given)
        : Optional.empty();
  }

  private static Optional<Conversion> fitStruct(
      StructType given, List<Optional<Conversion>> fields) {
    if (fields.stream().allMatch(Optional::isEmpty)) {
      return Optional.empty();
    }
    String[] names = given.fieldNames();
    return Optional.of(
        value ->
            when(
                value.isNotNull(),
                struct(
                    IntStream.range(0, names.length)
                        .mapToObj(
                            i -> convert(fields.get(i), value.getField(names[i])).as(names[i]))
                        .toArray(Column[]::new))));
  }

  private Optional<Conversion> fitScalar(Place place, DataType given) {
    Optional<DataType> wider = WiderTypes.of(place.type(), given).filter(unused -> mayWiden(place));
    wider.ifPresent(type -> widened.put(place.path(), type.asNullable()));
    DataType type = wider.orElse(place.type());
    if (type.equals(given)) {
      return Optional.empty();
    }
    TableRef ref = table.table();
    String column = "column '%s' is %s".formatted(String.join(".", place.path()), type.sql());
    if (!Cast.canANSIStoreAssign(given, type)) {
      throw Refusal.schemaMismatch(
          ref,
          "%s, and cannot take the source's %s. Cast the source, or call set_type."
              .formatted(column, given.sql()));
    }
    // A vector's declared precision is what its owner wants embeddings rounded to.
    boolean roundsByDesign =
        place.lanceType().contains("vector(")
            && given instanceof NumericType
            && type.equals(DataTypes.FloatType);
    boolean holdsAll = wider.isPresent() || WiderTypes.holdsAll(type, given);
    if (holdsAll || type instanceof StringType || roundsByDesign) {
      return Optional.of(value -> value.cast(type));
    }
    String problem = Refusal.invalidValue(ref, column + ", which cannot hold ").getMessage();
    return Optional.of(
        value ->
            when(value.try_cast(type).try_cast(given).eqNullSafe(value), value.cast(type))
                .otherwise(
                    raise_error(
                        concat(
                            lit(problem),
                            value.cast(DataTypes.StringType),
                            lit(" exactly. Cast the source, or call set_type.")))));
  }

  /** A new type would cost a column its declared Lance type, and its indexes. */
  private boolean mayWiden(Place place) {
    return place.lanceType().isEmpty()
        && !fixed.contains(place.path().get(0))
        && IndexEntry.all(table).stream()
            .noneMatch(index -> index.column().get(0).equals(place.path().get(0)));
  }

  public static Column convert(Optional<Conversion> conversion, Column value) {
    return conversion.map(each -> each.apply(value)).orElse(value);
  }

  private static Optional<StructField> named(StructType struct, String name) {
    return Arrays.stream(struct.fields())
        .filter(field -> (Boolean) SQLConf.get().resolver().apply(field.name(), name))
        .findFirst();
  }

  private static List<String> append(List<String> path, String step) {
    return Stream.concat(path.stream(), Stream.of(step)).toList();
  }
}
