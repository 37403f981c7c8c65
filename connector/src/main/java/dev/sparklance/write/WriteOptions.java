package dev.sparklance.write;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.FileFormat;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.schema.Declarations;
import dev.sparklance.schema.FieldBuilder;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.LanceTypeNames;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.schema.TypeSpec;
import dev.sparklance.write.column.BlobUris;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Field;

/** Refuses the options that a write to an existing table could only ignore. */
public final class WriteOptions {
  private WriteOptions() {}

  public static void refusePastVersion(Options options) {
    Optional<String> past =
        options.given(Settings.VERSION).or(() -> options.given(Settings.TIMESTAMP));
    if (past.isPresent()) {
      throw Refusal.readOnly(
          "a past version (%s) is read-only. Write to the table without naming one."
              .formatted(past.get()));
    }
  }

  static void refuseOtherRowIds(Snapshot snapshot, Optional<Boolean> stable) {
    if (stable.isPresent() && stable.get() != snapshot.metadata().stableRowIds()) {
      throw Refusal.invalidOption(
          snapshot.table(),
          "enable_stable_row_ids cannot be %s, as that is fixed when a table is created. Leave it out, or write a new table."
              .formatted(stable.get()));
    }
  }

  /** Checks the options of a write that keeps the table's format. */
  public static void checkAppend(
      Snapshot base, TableSchema schema, Options options, Map<String, String> typed) {
    check(base, schema, options, typed);
    FileFormat format = options.given(Settings.DATA_STORAGE_VERSION).orElse(base.format());
    if (format != base.format()) {
      throw Refusal.invalidOption(
          base.table(),
          "data_storage_version cannot be %s, as the table's is %s. Leave it out, or overwrite the whole table to convert it."
              .formatted(format, base.format()));
    }
  }

  /** Checks the options of any write of rows into {@code schema}. */
  static void check(Snapshot base, TableSchema schema, Options options, Map<String, String> typed) {
    refuseOtherRowIds(base, options.given(Settings.STABLE_ROW_IDS));
    base.table()
        .check(
            () -> {
              BlobUris.check(options, schema.fields());
              refuseOtherMetadata(schema, typed);
              refuseOtherTypes(schema, SparkTypes.of(options), new Declarations(typed));
            });
  }

  private static void refuseOtherMetadata(TableSchema schema, Map<String, String> typed) {
    typed.forEach(
        (key, value) -> {
          if (key.startsWith(TableRequest.METADATA_PREFIX)
              && !Declarations.isDeclaration(key)
              && !value.equals(
                  schema.metadata().get(key.substring(TableRequest.METADATA_PREFIX.length())))) {
            throw Refusal.invalidOption(
                "the option '%s' applies only when a table is created. Call set_metadata."
                    .formatted(key));
          }
        });
  }

  private static void refuseOtherTypes(
      TableSchema schema, SparkTypes types, Declarations declarations) {
    if (declarations.isEmpty()) {
      return;
    }
    List<Field> stored = schema.fields();
    List<Field> declared = new FieldBuilder(declarations, types).build(types.schema(schema));
    for (int i = 0; i < stored.size(); i++) {
      if (!typesIn(stored.get(i)).equals(typesIn(declared.get(i)))) {
        throw Refusal.schemaMismatch(
            "column '%s' is stored as %s, not as the declared %s. Leave the declaration out, or overwrite with overwriteSchema."
                .formatted(
                    stored.get(i).getName(),
                    LanceTypeNames.describe(stored.get(i)),
                    LanceTypeNames.describe(declared.get(i))));
      }
    }
  }

  private static List<TypeSpec> typesIn(Field field) {
    return Fields.flatten(field).map(LanceTypeNames::describe).toList();
  }
}
