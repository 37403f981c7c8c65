package dev.sparklance.schema;

import dev.sparklance.error.Refusal;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The Lance types declared in options or table properties, as {@code <column>.lance.type}. */
public final class Declarations {
  private static final String TYPE_SUFFIX = "." + FieldMetadata.LANCE_TYPE;
  private static final String SIZE_SUFFIX = "." + FieldMetadata.VECTOR_SIZE;

  private final Map<String, String> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Set<String> used = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  public Declarations(Map<String, String> entries) {
    entries.forEach(
        (key, value) -> {
          if (endsWith(key, TYPE_SUFFIX)) {
            types.put(key.substring(0, key.length() - TYPE_SUFFIX.length()), value);
          } else if (endsWith(key, SIZE_SUFFIX)) {
            types.putIfAbsent(
                key.substring(0, key.length() - SIZE_SUFFIX.length()), "vector(" + value + ")");
          } else if (key.toLowerCase(Locale.ROOT)
              .matches(".+\\.(lance[._-][a-z_-]+|arrow\\.[a-z0-9._-]+)")) {
            throw Refusal.invalidOption(
                "There is no setting '%s'. Declare a column's type as '<column>%s'."
                    .formatted(key, TYPE_SUFFIX));
          }
        });
  }

  public static boolean isDeclaration(String key) {
    return endsWith(key, TYPE_SUFFIX) || endsWith(key, SIZE_SUFFIX);
  }

  /** The properties that declare the Lance types which a schema's fields carry. */
  public static Map<String, String> of(StructType schema) {
    return byColumn(schema).entrySet().stream()
        .collect(Collectors.toMap(entry -> entry.getKey() + TYPE_SUFFIX, Map.Entry::getValue));
  }

  /** The Lance types which a schema's fields carry, by path and in order. */
  public static Map<String, String> byColumn(StructType schema) {
    Map<String, String> types = new LinkedHashMap<>();
    collect("", schema, types);
    return types;
  }

  public boolean isEmpty() {
    return types.isEmpty();
  }

  Optional<String> take(String path) {
    used.add(path);
    return Optional.ofNullable(types.get(path));
  }

  void requireAllTaken() {
    for (String path : types.keySet()) {
      if (!used.contains(path)) {
        throw Refusal.columnNotFound(
            "A Lance type is declared for '%s', but there is no such column. The columns are %s."
                .formatted(path, used));
      }
    }
  }

  private static void collect(String prefix, DataType type, Map<String, String> properties) {
    if (type instanceof StructType struct) {
      for (StructField field : struct.fields()) {
        FieldMetadata.declaredType(field.metadata())
            .ifPresent(declared -> properties.put(prefix + field.name(), declared));
        collect(prefix + field.name() + ".", field.dataType(), properties);
      }
    } else if (type instanceof ArrayType array) {
      collect(prefix + "element.", array.elementType(), properties);
    } else if (type instanceof MapType map) {
      collect(prefix + "key.", map.keyType(), properties);
      collect(prefix + "value.", map.valueType(), properties);
    }
  }

  private static boolean endsWith(String key, String suffix) {
    return key.toLowerCase(Locale.ROOT).endsWith(suffix);
  }
}
