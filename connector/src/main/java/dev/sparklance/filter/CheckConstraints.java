package dev.sparklance.filter;

import dev.sparklance.error.Refusal;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.TableSchema;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.StructType;

/**
 * A table's CHECK constraints. Each is a table property that holds its SQL. Our writers enforce
 * them, since Spark does so only from 4.1 on, and not for a stream or a backfill.
 *
 * @param conditions by name, in lower case
 */
public record CheckConstraints(Map<String, String> conditions) implements Serializable {
  public static final String PROPERTY_PREFIX = "spark.constraint.";

  public static CheckConstraints of(Map<String, String> properties) {
    Map<String, String> conditions = new TreeMap<>();
    properties.forEach(
        (key, sql) -> {
          if (isProperty(key)) {
            conditions.put(key.substring(PROPERTY_PREFIX.length()).toLowerCase(Locale.ROOT), sql);
          }
        });
    return new CheckConstraints(conditions);
  }

  public static boolean isProperty(String key) {
    return key.regionMatches(true, 0, PROPERTY_PREFIX, 0, PROPERTY_PREFIX.length());
  }

  /**
   * A constraint's key in the one spelling under which it is stored. Any other key stays as it is.
   */
  public static String storedKey(String key) {
    return isProperty(key) ? key.toLowerCase(Locale.ROOT) : key;
  }

  public boolean isEmpty() {
    return conditions.isEmpty();
  }

  public CheckConstraints without(CheckConstraints known) {
    return where(name -> !Objects.equals(conditions.get(name), known.conditions.get(name)));
  }

  /** Those that mention one of some top-level columns of {@code schema}. */
  public CheckConstraints mentioning(Collection<String> columns, StructType schema) {
    return where(
        name ->
            Arrays.stream(parse(name, schema).columnsOf(schema).fieldNames())
                .anyMatch(columns::contains));
  }

  /** The top-level columns that they mention. Refuses a schema that one of them does not fit. */
  public StructType columnsOf(StructType schema) {
    return RowCondition.columnsNamed(
        conditions.keySet().stream()
            .flatMap(name -> Arrays.stream(parse(name, schema).columnsOf(schema).fieldNames()))
            .collect(Collectors.toSet()),
        schema);
  }

  /** Refuses columns on which one of them cannot be checked. */
  public void requireFit(TableSchema schema, SparkTypes types) {
    for (String column : isEmpty() ? new String[0] : columnsOf(types.schema(schema)).fieldNames()) {
      if (schema.find(List.of(column)).filter(Fields::holdsBlob).isPresent()) {
        throw Refusal.unsupported(
            "a CHECK constraint cannot mention the blob column '%s', whose bytes a write may never see. Leave it out."
                .formatted(column));
      }
    }
  }

  /** As in SQL, a row for which a condition is NULL passes. */
  public List<RowRequirement> on(StructType rows) {
    return conditions.keySet().stream()
        .map(
            name -> {
              SqlCondition condition = parse(name, rows);
              return new RowRequirement(
                  condition.on(rows).isFalse(),
                  condition.columnsOf(rows),
                  "breaks the constraint %s, CHECK (%s). Change or leave out such rows, or drop the constraint."
                      .formatted(name, conditions.get(name)));
            })
        .toList();
  }

  private CheckConstraints where(Predicate<String> name) {
    Map<String, String> some = new TreeMap<>(conditions);
    some.keySet().removeIf(name.negate());
    return new CheckConstraints(some);
  }

  private SqlCondition parse(String name, StructType columns) {
    String sql = Objects.requireNonNull(conditions.get(name));
    try {
      // The optimizer would trust a NOT NULL.
      return SqlCondition.parse(
          sql, CharVarcharUtils.replaceCharVarcharWithStringInSchema(columns).asNullable());
    } catch (Refusal e) {
      throw Refusal.schemaMismatch(
              "the constraint %s, CHECK (%s), would not fit its columns. Drop the constraint, or change it. %s"
                  .formatted(name, sql, e.getMessage()))
          .causedBy(e);
    }
  }
}
