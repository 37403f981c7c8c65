package dev.sparklance.write;

import dev.sparklance.error.Refusal;
import dev.sparklance.filter.RowCondition;
import dev.sparklance.filter.RowRequirement;
import dev.sparklance.filter.SqlCondition;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.storage.TableRef;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/** The option {@code replaceWhere}: which rows an overwrite replaces, and which it may write. */
public final class ReplaceWhere {
  private ReplaceWhere() {}

  static Optional<SqlCondition> parse(TableRef table, Options options, StructType columns) {
    return options
        .given(Settings.REPLACE_WHERE)
        .map(
            sql -> {
              try {
                return SqlCondition.parse(sql, columns);
              } catch (Refusal e) {
                throw Refusal.invalidOption(
                    table, "replaceWhere cannot be \"%s\". %s".formatted(sql, e.getMessage()));
              }
            });
  }

  public static void requireOverwrite(TableRef table, Options options, boolean overwriting) {
    if (!overwriting && options.given(Settings.REPLACE_WHERE).isPresent()) {
      throw Refusal.invalidOption(
          table,
          "replaceWhere applies only to an overwrite. Give mode(\"overwrite\"), or leave it out.");
    }
  }

  /**
   * Tasks that take only the rows which meet the option, if it is given. A new table's must too.
   */
  static TaskWriter.Factory enforcedBy(TaskWriter.Factory tasks) {
    StructType rows = tasks.fitted();
    return parse(tasks.files().table(), tasks.files().options(), rows)
        .map(
            condition ->
                tasks.requiring(requirement(condition.on(rows), condition.columnsOf(rows))))
        .orElse(tasks);
  }

  static List<RowRequirement> requirement(RowCondition overwritten, StructType mentioned) {
    return List.of(
        new RowRequirement(
            overwritten.isNotTrue(),
            mentioned,
            "is outside the overwrite condition. Filter the new rows, or widen the condition."));
  }
}
