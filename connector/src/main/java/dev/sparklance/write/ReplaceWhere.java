package dev.sparklance.write;

import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.error.Refusal;
import dev.sparklance.filter.SqlCondition;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.storage.TableRef;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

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

  static TaskWriter.Requirement requirement(SqlCondition condition, StructType rows) {
    return new TaskWriter.Requirement(condition.on(rows), condition.columnsOf(rows));
  }

  /** A new table has no rows to replace, but its first ones must meet the condition too. */
  static TaskWriter.@Nullable Requirement ofNewTable(FileSpec files, StructType rows) {
    return parse(files.table(), files.options(), rows)
        .map(condition -> requirement(condition, rows))
        .orElse(null);
  }
}
