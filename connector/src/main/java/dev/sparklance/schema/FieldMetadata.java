package dev.sparklance.schema;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import scala.jdk.javaapi.CollectionConverters;

/** Carries a column's metadata between Spark and Lance. Text entries keep their keys. */
public final class FieldMetadata {
  /** Declares a Lance type, on a Spark field. */
  public static final String LANCE_TYPE = "lance.type";

  /** Declares a vector's dimension, as jobs written for other connectors do. */
  static final String VECTOR_SIZE = "arrow.fixed-size-list.size";

  /** Holds, as JSON, the entries of a Spark field that are not text. */
  public static final String OTHER_ENTRIES = "spark.metadata";

  private FieldMetadata() {}

  /** Whether a key defines a field's type or identity, rather than describing it. */
  public static boolean isMarker(String key) {
    return key.startsWith("ARROW:extension:")
        || key.startsWith("lance-schema:")
        || Set.of(
                Fields.ID,
                Fields.OLD_BLOB,
                Fields.SPARK_TYPE,
                LANCE_TYPE,
                VECTOR_SIZE,
                OTHER_ENTRIES)
            .contains(key);
  }

  static Metadata toSpark(Field field, Optional<TypeSpec> declaration) {
    MetadataBuilder metadata = new MetadataBuilder();
    field
        .getMetadata()
        .forEach(
            (key, value) -> {
              if (key.equals(OTHER_ENTRIES)) {
                metadata.withMetadata(Metadata.fromJson(value));
              } else if (!isMarker(key)) {
                metadata.putString(key, value);
              }
            });
    declaration.ifPresent(type -> metadata.putString(LANCE_TYPE, type.toString()));
    return metadata.build();
  }

  static Map<String, String> toLance(Metadata metadata) {
    Map<String, String> entries = new HashMap<>();
    MetadataBuilder others = new MetadataBuilder().withMetadata(metadata);
    CollectionConverters.asJava(metadata.map())
        .forEach(
            (key, value) -> {
              // Spark's own notes on a query's columns start with two underscores.
              if (key.startsWith("__") || isMarker(key)) {
                others.remove(key);
              } else if (value instanceof String text) {
                entries.put(key, text);
                others.remove(key);
              }
            });
    if (!others.build().isEmpty()) {
      entries.put(OTHER_ENTRIES, others.build().json());
    }
    return entries;
  }

  /** The Lance type that a Spark field's metadata declares. */
  static Optional<String> declaredType(Metadata metadata) {
    Map<String, Object> entries = CollectionConverters.asJava(metadata.map());
    return Optional.ofNullable(entries.get(LANCE_TYPE))
        .map(Object::toString)
        .or(() -> Optional.ofNullable(entries.get(VECTOR_SIZE)).map(size -> "vector(" + size + ")"))
        .or(
            () ->
                Optional.ofNullable(entries.get(Fields.OLD_BLOB))
                    .filter(flag -> flag.toString().equals("true"))
                    .map(flag -> "blob"));
  }
}
