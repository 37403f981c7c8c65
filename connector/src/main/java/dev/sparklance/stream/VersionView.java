package dev.sparklance.stream;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.option.Options;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.table.DataFragment;
import dev.sparklance.write.Reshaping;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * One version's rows, seen as the columns of another version. A column that it lacks is NULL.
 *
 * @param stored the wanted columns that it has, under its own names and types
 * @param reshaping turns rows of {@code stored} into those wanted, unless they are already
 */
record VersionView(
    Snapshot snapshot, StructType stored, @Nullable Reshaping reshaping, Options options)
    implements Serializable {
  /** Makes the views of many versions, most of which share a schema. */
  static final class Maker {
    private final StructType wanted;
    private final Options options;
    private final Optional<TableSchema> renamedIn;
    private final Map<StructType, Optional<Reshaping>> reshapings = new HashMap<>();

    /** Columns are matched by name, or else by the id that they have in {@code renamedIn}. */
    Maker(StructType wanted, Options options, Optional<TableSchema> renamedIn) {
      this.wanted = wanted;
      this.options = options;
      this.renamedIn = renamedIn;
    }

    VersionView of(Snapshot snapshot) {
      SparkTypes types = SparkTypes.of(options);
      StructType stored = new StructType();
      StructType renamed = new StructType();
      for (String name : wanted.fieldNames()) {
        Optional<Field> field = find(snapshot.schema(), name);
        if (field.isPresent()) {
          DataType type =
              CharVarcharUtils.replaceCharVarcharWithString(types.field(field.get()).dataType());
          stored = stored.add(field.get().getName(), type);
          renamed = renamed.add(name, type);
        }
      }
      Optional<Reshaping> reshaping =
          reshapings.computeIfAbsent(
              renamed,
              source -> Optional.ofNullable(Reshaping.of(snapshot.table(), source, wanted)));
      return new VersionView(snapshot, stored, reshaping.orElse(null), options);
    }

    /** Where a fragment keeps a column's values. Equal sets mean equal values. */
    private Set<List<Object>> sources(String name, TableSchema schema, DataFragment fragment) {
      List<List<Object>> sources = new ArrayList<>();
      find(schema, name).ifPresent(field -> collect(List.of(name), field, fragment, sources));
      return Set.copyOf(sources);
    }

    /** A maker of just the wanted columns that two versions of a fragment keep in other files. */
    Maker ofRewritten(TableSchema was, DataFragment before, TableSchema is, DataFragment after) {
      StructField[] rewritten =
          Arrays.stream(wanted.fields())
              .filter(
                  column ->
                      !sources(column.name(), was, before)
                          .equals(sources(column.name(), is, after)))
              .toArray(StructField[]::new);
      return new Maker(new StructType(rewritten), options, renamedIn);
    }

    boolean isEmpty() {
      return wanted.isEmpty();
    }

    private static void collect(
        List<String> path, Field field, DataFragment fragment, List<List<Object>> sources) {
      fragment
          .fileOf(Fields.id(field))
          .ifPresent(file -> sources.add(List.of(path, Fields.id(field), file)));
      for (Field child : field.getChildren()) {
        collect(
            Stream.concat(path.stream(), Stream.of(child.getName())).toList(),
            child,
            fragment,
            sources);
      }
    }

    private Optional<Field> find(TableSchema schema, String name) {
      return schema
          .find(List.of(name))
          .or(() -> renamedIn.flatMap(later -> formerSelf(schema, later, name)));
    }

    private static Optional<Field> formerSelf(TableSchema schema, TableSchema later, String name) {
      Optional<Integer> id = later.find(List.of(name)).map(Fields::id);
      return schema.fields().stream()
          .filter(
              field ->
                  id.equals(Optional.of(Fields.id(field)))
                      && later.find(List.of(field.getName())).isEmpty())
          .findFirst();
    }
  }

  ReadSpec spec() {
    return ReadSpec.of(snapshot, stored, options);
  }
}
