package dev.sparklance.alter;

import dev.sparklance.commit.change.RowsWithColumns;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.layout.StoredLayout;
import dev.sparklance.scan.TableState;
import dev.sparklance.write.SchemaMerge;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.types.StructType;

/**
 * Plans a write that evolves its table's schema. The rows are written first, and are committed in
 * one version with the columns, so a write that fails changes nothing.
 */
public record MergeSchema(TableState table, LogicalWriteInfo info) implements SchemaMerge.Planner {
  @Override
  public SchemaMerge plan(Set<String> fixed) {

    Snapshot base = table.snapshot();
    SchemaEdit edit = new SchemaEdit(table);
    Map<String, String> options = info.options().asCaseSensitiveMap();
    Evolution evolution = new Evolution(base, table.columns(), true, fixed);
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
              edit.check();
            });
    base.table().check(() -> StoredLayout.following(base.metadata(), edit.schema()));

    String[] names = info.schema().fieldNames();
    Column[] converted =
        IntStream.range(0, names.length)
            .mapToObj(
                i ->
                    Evolution.convert(conversions.get(i), SnapshotFrames.column(names[i]))
                        .as(names[i]))
            .toArray(Column[]::new);
    return new SchemaMerge(
        edit.schema(),
        rows -> rows.select(converted),
        rows ->
            edit.schema().arrow().equals(base.schema().arrow())
                ? rows
                : new RowsWithColumns(
                    rows, base.table().naming(() -> edit.toChange("alter", List.of()))));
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
