package dev.sparklance.alter;

import dev.sparklance.commit.AfterCommit;
import dev.sparklance.commit.CommitResult;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.scan.TableState;
import dev.sparklance.schema.FieldMetadata;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.TypeSpec;
import dev.sparklance.spark.Scala;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;

/** The changes of columns that Spark's SQL has no statement for. */
public final class ColumnCalls {
  private ColumnCalls() {}

  /** Adds columns that SQL expressions compute. {@code types} gives some of them a Lance type. */
  public static Optional<CommitResult> addColumns(
      TableState table,
      Map<String, String> expressions,
      Map<String, String> types,
      Optional<String> checkpoint) {
    Snapshot base = table.snapshot();
    SchemaEdit edit = new SchemaEdit(table);
    List<Column> values = expressions.values().stream().map(functions::expr).toList();
    Dataset<Row> analyzed =
        SnapshotFrames.addressed(
            SnapshotFrames.of(base, base.fragments(), table.options()), values);
    if (analyzed
            .queryExecution()
            .analyzed()
            .exists(node -> node instanceof Generate || node instanceof Window)
        || analyzed.columns().length != values.size() + 1) {
      throw Refusal.invalidArgument(
          base.table(),
          "each of %s must give one value for each row, from that row alone. Use add_columns_from for more."
              .formatted(expressions.values()));
    }
    base.table()
        .check(
            () -> {
              List<String> names = List.copyOf(expressions.keySet());
              List<Field> added =
                  NewColumns.add(
                      edit,
                      IntStream.range(0, names.size())
                          .mapToObj(
                              i ->
                                  NewColumns.named(names.get(i), analyzed.schema().fields()[i + 1]))
                          .toList(),
                      types);
              IntStream.range(0, names.size())
                  .forEach(i -> edit.compute(added.get(i).getName(), values.get(i)));
            });
    Set<String> inputs =
        Scala.list(analyzed.queryExecution().analyzed().references().toSeq()).stream()
            .map(Attribute::name)
            .collect(Collectors.toSet());
    Optional<BackfillCheckpoint> saved =
        checkpoint.map(
            path ->
                new BackfillCheckpoint(
                    base.table(),
                    path,
                    "Columns: %s\nLance types: %s\nSpark types: %s\nTime zone: %s"
                        .formatted(
                            expressions,
                            new TreeMap<>(types),
                            Arrays.stream(analyzed.schema().fields())
                                .skip(1)
                                .map(field -> field.dataType().sql())
                                .toList(),
                            SQLConf.get().sessionLocalTimeZone()),
                    inputs));
    saved.ifPresent(edit::keepValuesIn);
    Optional<CommitResult> result = edit.commit("add_columns");
    saved.ifPresent(
        directory ->
            AfterCommit.run(base.table().name(), "empty its checkpoint", directory::clear));
    return result;
  }

  /** {@code type} is a Lance type, or else one of Spark's. */
  public static Optional<CommitResult> setType(TableState table, String column, String type) {
    SchemaEdit edit = new SchemaEdit(table);
    table
        .snapshot()
        .table()
        .check(
            () -> {
              List<String> path = path(column);
              DataType old = edit.types().type(edit.find(path));
              DataType target;
              Optional<TypeSpec> lanceType;
              try {
                lanceType = Optional.of(TypeSpec.parse(type));
                target = Retyping.sparkType(old, lanceType.get(), edit.types());
              } catch (Refusal notLance) {
                lanceType = Optional.empty();
                target = sparkType(column, type, notLance);
              }
              edit.retype(path, target, lanceType);
            });
    return edit.commit("set_type");
  }

  /**
   * Merges entries into the schema's metadata or a column's, or replaces it. An empty value
   * deletes.
   */
  public static Optional<CommitResult> setMetadata(
      TableState table,
      Optional<String> column,
      Map<String, Optional<String>> entries,
      boolean replace) {
    SchemaEdit edit = new SchemaEdit(table);
    Consumer<Map<String, String>> change =
        metadata -> {
          metadata.keySet().removeIf(key -> replace && !FieldMetadata.isMarker(key));
          entries.forEach(
              (key, value) ->
                  value.ifPresentOrElse(
                      text -> metadata.put(key, text), () -> metadata.remove(key)));
        };
    table
        .snapshot()
        .table()
        .check(
            () -> {
              entries.keySet().stream()
                  .filter(FieldMetadata::isMarker)
                  .findFirst()
                  .ifPresent(
                      key -> {
                        throw Refusal.invalidArgument(
                            "the metadata key '%s' defines a column's type or identity. Call set_type instead."
                                .formatted(key));
                      });
              if (column.isPresent()) {
                edit.update(path(column.get()), field -> Fields.withMetadata(field, change));
              } else {
                Map<String, String> metadata = new HashMap<>(edit.schema().metadata());
                change.accept(metadata);
                edit.setMetadata(metadata);
              }
            });
    return edit.commit("set_metadata");
  }

  private static List<String> path(String column) {
    return Scala.list(UnresolvedAttribute.parseAttributeName(column));
  }

  private static DataType sparkType(String column, String type, Refusal notLance) {
    try {
      return DataType.fromDDL(type);
    } catch (Exception notSpark) {
      throw Refusal.invalidType(
              "column '%s' cannot become '%s': %s.".formatted(column, type, notLance.getMessage()))
          .causedBy(notSpark);
    }
  }
}
