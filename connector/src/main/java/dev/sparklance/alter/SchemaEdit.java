package dev.sparklance.alter;

import dev.sparklance.commit.CommitResult;
import dev.sparklance.commit.change.ChangeColumns;
import dev.sparklance.commit.change.ColumnWork;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.filter.CheckConstraints;
import dev.sparklance.option.Options;
import dev.sparklance.scan.TableState;
import dev.sparklance.schema.Declarations;
import dev.sparklance.schema.FieldBuilder;
import dev.sparklance.schema.FieldMetadata;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.SchemaRules;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.schema.TypeSpec;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The column changes of one statement, collected into one commit. */
public final class SchemaEdit {
  private final Snapshot base;
  private final Options options;
  private final SparkTypes types;
  private final AtomicInteger nextId;
  private List<Field> columns;
  private Map<String, String> metadata;

  /** The top-level columns whose values are to be computed, by name, from the old row. */
  private final Map<String, Column> computed = new LinkedHashMap<>();

  private final Set<String> retyped = new LinkedHashSet<>();
  private final Set<String> renumbered = new HashSet<>();
  private Optional<BackfillCheckpoint> checkpoint = Optional.empty();
  private final List<List<String>> required = new ArrayList<>();

  public SchemaEdit(TableState table) {
    base = table.snapshot();
    options = table.options();
    types = SparkTypes.of(options);
    columns = base.schema().fields();
    metadata = base.schema().metadata();
    nextId = new AtomicInteger(base.metadata().nextFieldId());
  }

  public TableSchema schema() {
    return new TableSchema(columns, metadata);
  }

  /** Adds columns, or fields to a struct, at the end. They are NULL in old rows unless computed. */
  List<Field> add(List<String> struct, StructType added, Map<String, String> declarations) {
    List<Field> fields =
        new FieldBuilder(new Declarations(declarations), types)
            .build(added).stream().map(this::numbered).toList();
    columns = FieldTree.editMembers(columns, struct, members -> members.addAll(fields));
    return fields;
  }

  void compute(String column, Column values) {
    computed.put(column, values);
  }

  /** Has the commit fail if any row lacks a value for a field. */
  void require(List<String> path) {
    required.add(path);
  }

  Field find(List<String> path) {
    return FieldTree.find(columns, path);
  }

  void update(List<String> path, UnaryOperator<Field> change) {
    columns = FieldTree.update(columns, path, change);
  }

  void editMembers(List<String> struct, Consumer<List<Field>> edit) {
    columns = FieldTree.editMembers(columns, struct, edit);
  }

  void setMetadata(Map<String, String> entries) {
    metadata = entries;
  }

  /** Gives a field another type, and has its top-level column rewritten. */
  void retype(List<String> path, DataType type, Optional<TypeSpec> lanceType) {
    Field old = find(path);
    Field built =
        build(
            DataTypes.createStructField(old.getName(), type, old.isNullable()),
            lanceType
                .map(
                    spec -> Map.of(old.getName() + "." + FieldMetadata.LANCE_TYPE, spec.toString()))
                .orElse(Map.of()));
    Field changed = Retyping.keepingDescriptions(old, built);
    if (schemaOf(changed).storesLike(schemaOf(old))) {
      return;
    }
    update(path, unused -> changed);
    retyped.add(renumber(path.get(0)).getName());
  }

  /** Gives a column new ids, so that nothing stored or indexed under the old ones is used again. */
  Field renumber(String column) {
    update(List.of(column), field -> numbered(Fields.withoutIds(field)));
    renumbered.add(find(List.of(column)).getName());
    return find(List.of(column));
  }

  SparkTypes types() {
    return types;
  }

  /** Refuses a schema that the table cannot be given. */
  void check() {
    boolean changes = !schema().arrow().equals(base.schema().arrow());
    if (changes) {
      requireMaintainable();
    }
    SchemaRules.checkChanged(base.schema().fields(), columns, base.format());
    CheckConstraints constraints = CheckConstraints.of(base.properties());
    if (!changes || constraints.isEmpty()) {
      return;
    }
    constraints.requireFit(schema(), types);
    for (String name : constraints.columnsOf(types.schema(base.schema())).fieldNames()) {
      if (!renumbered.contains(name)
          && Fields.id(find(List.of(name)))
              != Fields.id(base.schema().find(List.of(name)).orElseThrow())) {
        throw Refusal.schemaMismatch(
            "column '%s' cannot be replaced, as a CHECK constraint mentions it. Drop the constraint first."
                .formatted(name));
      }
    }
  }

  private void requireMaintainable() {
    if (!base.capabilities().canMaintain()) {
      throw Refusal.unsupported(
          base.table(),
          "the columns of a table in the legacy format cannot change. Overwrite it with"
              + " data_storage_version=2.2 first.");
    }
  }

  /** Keeps the computed values in a checkpoint until they are committed. */
  void keepValuesIn(BackfillCheckpoint directory) {
    checkpoint = Optional.of(directory);
  }

  /** The change, with the work that the edits need and any more. */
  ChangeColumns toChange(String operation, List<ColumnWork> moreWork) {
    requireMaintainable();
    check();
    List<ColumnWork> work = new ArrayList<>(moreWork);
    for (String name : retyped) {
      Field stored = base.schema().find(List.of(name)).orElseThrow();
      compute(name, Retyping.cast(name, types.type(stored), types.type(find(List.of(name)))));
    }
    keepNullStructs();
    for (Field column : columns) {
      base.schema().fields().stream()
          .filter(
              old -> Fields.id(old) == Fields.id(column) && FillNewFields.gainsFields(old, column))
          .forEach(old -> work.add(new FillNewFields(old, column, types, options)));
    }
    for (List<String> path : required) {
      // The writer checks a column that is rewritten anyway.
      if (!computed.containsKey(find(path.subList(0, 1)).getName())) {
        work.add(
            new RequireValues(FieldTree.chain(columns, path), String.join(".", path), options));
      }
    }
    if (!computed.isEmpty()) {
      List<Field> fields = computed.keySet().stream().map(name -> find(List.of(name))).toList();
      List<Column> values = List.copyOf(computed.values());
      work.add(
          new ColumnWrite(
              fields,
              ColumnWrite.Others.BECOME_NULL,
              options,
              (snapshot, rows) -> SnapshotFrames.addressed(rows, values),
              checkpoint));
    }
    return new ChangeColumns(base, schema(), operation, work);
  }

  /** Commits the edits, unless they change nothing. */
  public Optional<CommitResult> commit(String operation) {
    return base.table().naming(() -> toChange(operation, List.of())).run(options);
  }

  /**
   * Only a struct's fields record where it is NULL, so one that keeps none of them is rewritten.
   */
  private void keepNullStructs() {
    Set<Integer> stored = base.metadata().fieldsInEveryFragment();
    Predicate<Field> isStored =
        field ->
            Fields.flatten(field)
                .anyMatch(
                    each ->
                        each.getChildren().stream().allMatch(child -> Fields.id(child) < 0)
                            && stored.contains(Fields.id(each)));
    Map<Integer, Field> before =
        base.schema()
            .flatten()
            .filter(field -> Fields.id(field) >= 0)
            .collect(Collectors.toMap(Fields::id, field -> field, (first, second) -> first));
    for (Field column : columns) {
      boolean losesAll =
          Fields.flatten(column)
              .filter(Fields::isPlainStruct)
              .anyMatch(
                  struct ->
                      before.containsKey(Fields.id(struct))
                          && struct.getChildren().size()
                              < Objects.requireNonNull(before.get(Fields.id(struct)))
                                  .getChildren()
                                  .size()
                          && !isStored.test(struct));
      if (losesAll) {
        rewrite(
            column,
            Retyping.pick(
                SnapshotFrames.column(column.getName()), types.type(column), types.type(column)));
      }
    }
  }

  private void rewrite(Field column, Column values) {
    renumber(column.getName());
    compute(column.getName(), values);
  }

  private Field build(StructField column, Map<String, String> declarations) {
    return new FieldBuilder(new Declarations(declarations), types)
        .build(new StructType(new StructField[] {column}))
        .get(0);
  }

  private Field numbered(Field field) {
    return Fields.numbered(field, nextId::getAndIncrement);
  }

  private static TableSchema schemaOf(Field field) {
    return new TableSchema(List.of(field), Map.of()).withoutIds();
  }
}
