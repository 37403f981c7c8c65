package dev.sparklance.alter;

import dev.sparklance.commit.Committer;
import dev.sparklance.commit.change.AppendRows;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.error.Refusal;
import dev.sparklance.layout.StoredLayout;
import dev.sparklance.scan.TableState;
import dev.sparklance.schema.SchemaRules;
import dev.sparklance.write.LanceWrite;
import dev.sparklance.write.ReplaceWhere;
import dev.sparklance.write.WriteOptions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;

/**
 * An append that evolves the table's schema. The rows are written first, so a job that fails
 * changes nothing. Lance cannot do both in one version, so the columns come one before the rows.
 */
public final class MergeSchemaWriteBuilder implements SupportsTruncate {
  private final TableState table;
  private final LogicalWriteInfo info;

  public MergeSchemaWriteBuilder(TableState table, LogicalWriteInfo info) {
    this.table = table;
    this.info = info;
  }

  @Override
  public WriteBuilder truncate() {
    throw Refusal.invalidOption(
        table.snapshot().table(), "mergeSchema applies only to an append. Use overwriteSchema.");
  }

  @Override
  public Write build() {
    Snapshot base = table.snapshot();
    SchemaEdit edit = new SchemaEdit(table);
    Map<String, String> options = info.options().asCaseSensitiveMap();
    Evolution evolution = new Evolution(base, table.columns(), true);
    List<Optional<Evolution.Conversion>> conversions = evolution.admit(info.schema());
    base.table()
        .check(
            () -> {
              evolution
                  .widened()
                  .forEach((path, type) -> edit.retype(path, type, Optional.empty()));
              evolution
                  .added()
                  .forEach(
                      (path, field) ->
                          edit.add(
                              path.subList(0, path.size() - 1),
                              new StructType().add(field),
                              declarationsUnder(path, options)));
              SchemaRules.checkChanged(
                  base.schema().fields(), edit.schema().fields(), base.format());
            });
    base.table().check(() -> StoredLayout.following(base.metadata(), edit.schema()));
    WriteOptions.checkAppend(base, edit.schema(), table.options(), options);
    ReplaceWhere.requireOverwrite(base.table(), table.options(), false);
    String[] names = info.schema().fieldNames();
    Column[] converted =
        IntStream.range(0, names.length)
            .mapToObj(
                i ->
                    Evolution.convert(conversions.get(i), SnapshotFrames.column(names[i]))
                        .as(names[i]))
            .toArray(Column[]::new);
    FileSpec files = FileSpec.matching(base, table.options()).of(edit.schema());
    return LanceWrite.reshaping(
        files,
        info.schema(),
        rows -> rows.select(converted),
        written -> {
          try {
            edit.commit("alter");
          } catch (RuntimeException e) {
            TableDirectory.discard(base.table(), written);
            throw e;
          }
          return Committer.commit(new AppendRows(base, files, written), table.options());
        });
  }

  /** The options about one new field, as they would read if it were a top-level column. */
  private static Map<String, String> declarationsUnder(
      List<String> path, Map<String, String> options) {
    String prefix = String.join(".", path) + ".";
    return options.entrySet().stream()
        .filter(option -> option.getKey().regionMatches(true, 0, prefix, 0, prefix.length()))
        .collect(
            Collectors.toMap(
                option ->
                    path.get(path.size() - 1) + "." + option.getKey().substring(prefix.length()),
                Map.Entry::getValue));
  }
}
