package dev.sparklance.write;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.read.TableState;
import dev.sparklance.schema.Declarations;
import dev.sparklance.schema.FieldBuilder;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.LanceTypeNames;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.TypeSpec;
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
      throw new IllegalArgumentException(
          "a past version (%s) is read-only. Write to the table without naming one."
              .formatted(past.get()));
    }
  }

  static void refuseOtherRowIds(Snapshot snapshot, Optional<Boolean> stable) {
    if (stable.isPresent() && stable.get() != snapshot.hasStableRowIds()) {
      throw snapshot
          .table()
          .refusal(
              "enable_stable_row_ids cannot be %s, as that is fixed when a table is created. Leave it out, or write a new table."
                  .formatted(stable.get()));
    }
  }

  static void refuseOtherTypes(TableState table, Map<String, String> options) {
    Declarations declarations = table.snapshot().table().naming(() -> new Declarations(options));
    if (declarations.isEmpty()) {
      return;
    }
    List<Field> stored = table.snapshot().schema().fields();
    SparkTypes types = SparkTypes.of(table.options());
    List<Field> declared =
        table
            .snapshot()
            .table()
            .naming(
                () ->
                    new FieldBuilder(declarations, types)
                        .build(types.schema(table.snapshot().schema())));
    for (int i = 0; i < stored.size(); i++) {
      if (!typesIn(stored.get(i)).equals(typesIn(declared.get(i)))) {
        throw table
            .snapshot()
            .table()
            .refusal(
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
