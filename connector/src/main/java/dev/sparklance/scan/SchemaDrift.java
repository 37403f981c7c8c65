package dev.sparklance.scan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Options;
import dev.sparklance.schema.SparkTypes;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VarcharType;

/** A DataFrame keeps the schema it was made with, while its queries read ever newer versions. */
public final class SchemaDrift {
  private SchemaDrift() {}

  /** Refuses a read of columns that a version lacks, or holds with another type. */
  public static void requireReadable(Snapshot snapshot, StructType wanted, Options options) {
    SparkTypes types = SparkTypes.of(options);
    Set<String> metadata =
        Arrays.stream(MetadataColumns.of(snapshot.schema()))
            .map(MetadataColumn::name)
            .collect(Collectors.toSet());
    for (StructField column : wanted.fields()) {
      Optional<StructField> stored =
          snapshot.schema().find(List.of(column.name())).map(types::field);
      if (!metadata.contains(column.name())
          && stored.filter(field -> fits(column, field)).isEmpty()) {
        throw Refusal.schemaMismatch(
            snapshot.table(),
            "column '%s' was %s when this query was analyzed, but version %d has %s. Load the table again, or name the version with VERSION AS OF."
                .formatted(
                    column.name(),
                    column.dataType().sql(),
                    snapshot.version(),
                    stored.map(StructField::toDDL).orElse("no such column")));
      }
    }
  }

  private static boolean fits(StructField wanted, StructField stored) {
    return (wanted.nullable() || !stored.nullable()) && fits(wanted.dataType(), stored.dataType());
  }

  private static boolean fits(DataType wanted, DataType stored) {
    if (wanted instanceof StructType part && stored instanceof StructType whole) {
      return Arrays.stream(part.fields())
          .allMatch(
              field ->
                  whole.getFieldIndex(field.name()).isDefined()
                      && fits(field, whole.apply(field.name())));
    } else if (wanted instanceof ArrayType array && stored instanceof ArrayType other) {
      return (array.containsNull() || !other.containsNull())
          && fits(array.elementType(), other.elementType());
    } else if (wanted instanceof MapType map && stored instanceof MapType other) {
      return (map.valueContainsNull() || !other.valueContainsNull())
          && fits(map.keyType(), other.keyType())
          && fits(map.valueType(), other.valueType());
    }
    return wanted.equals(stored)
        || (wanted instanceof StringType
            && (stored instanceof CharType || stored instanceof VarcharType));
  }
}
