package dev.sparklance.alter;

import dev.sparklance.commit.CommitResult;
import dev.sparklance.commit.change.ChangeColumns;
import dev.sparklance.commit.change.ColumnWork;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.engine.ref.History;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.ValueType;
import dev.sparklance.scan.MetadataColumns;
import dev.sparklance.scan.TableState;
import dev.sparklance.schema.Fields;
import dev.sparklance.table.ColumnNames;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Adds or updates columns with the values of another table's rows, matched by a key. */
public final class JoinedColumns {
  private static final Set<String> NEVER_VALUES =
      Set.of(ColumnNames.ROW_ADDRESS, ColumnNames.ROW_ID, MetadataColumns.FRAGMENT_ID);

  private final TableState table;
  private final Snapshot base;
  private final Dataset<Row> source;
  private final List<String> keys;
  private final List<StructField> values;
  private final boolean tiedToBase;

  /** {@code expectedVersion} is the one that the source was worked out from, if any. */
  public JoinedColumns(
      TableState latest, Dataset<Row> source, String key, Optional<Long> expectedVersion) {
    this.base =
        expectedVersion
            .map(version -> History.numbered(latest.snapshot(), version))
            .orElse(latest.snapshot());
    this.table = latest.at(base);
    this.source = source;
    this.keys = ValueType.NAMES.parser().apply(key);
    this.values =
        Arrays.stream(source.schema().fields())
            .filter(
                field ->
                    !NEVER_VALUES.contains(field.name())
                        && keys.stream().noneMatch(field.name()::equalsIgnoreCase))
            .toList();
    this.tiedToBase = expectedVersion.isPresent() || keys.stream().anyMatch(NEVER_VALUES::contains);
  }

  public Optional<CommitResult> add(Map<String, String> types) {
    SchemaEdit edit = new SchemaEdit(table);
    List<Field> fields = base.table().naming(() -> NewColumns.add(edit, values, types));
    ChangeColumns change =
        change(edit, "add_columns", fields, ColumnWrite.Others.BECOME_NULL, source);
    return (tiedToBase ? change.failingOnAnyRowChange() : change).run(table.options());
  }

  /** The source may have been worked out from the old values, so this follows no change of rows. */
  public Optional<CommitResult> update() {
    SchemaEdit edit = new SchemaEdit(table);
    if (values.isEmpty()) {
      throw Refusal.invalidArgument(
          base.table(), "the source has no column but its key. Give it the columns to update.");
    }
    List<Field> stored =
        base.table()
            .naming(() -> values.stream().map(value -> edit.find(List.of(value.name()))).toList());
    StructType wanted = edit.types().schema(base.schema().withFields(stored)).asNullable();
    for (String key : keys) {
      wanted =
          wanted.add(
              key, source.select(SnapshotFrames.column(key)).schema().fields()[0].dataType());
    }
    boolean inPlace =
        IndexEntry.followRewriteOf(
            base, base.schema().withFields(stored).flatten().map(Fields::id).toList());
    // Otherwise the columns start anew, without their indexes.
    List<Field> fields =
        inPlace ? stored : stored.stream().map(field -> edit.renumber(field.getName())).toList();
    return change(
            edit,
            "update_columns",
            fields,
            inPlace ? ColumnWrite.Others.KEEP_THEIR_VALUES : ColumnWrite.Others.ARE_COPIED,
            source.to(wanted))
        .failingOnAnyRowChange()
        .run(table.options());
  }

  private ChangeColumns change(
      SchemaEdit edit,
      String operation,
      List<Field> fields,
      ColumnWrite.Others others,
      Dataset<Row> rows) {
    refuseRepeatedKey();
    boolean followsAppends = !tiedToBase && others == ColumnWrite.Others.BECOME_NULL;
    ColumnWrite write =
        new ColumnWrite(
            fields,
            others,
            table.options(),
            (snapshot, target) -> {
              Dataset<Row> matched = join(target, rows, fields);
              return followsAppends || snapshot.isSameVersion(base) ? matched : matched.limit(0);
            });
    // Later fragments have no match then, and need a job only if their values are copied.
    ColumnWork work =
        followsAppends || others == ColumnWrite.Others.ARE_COPIED
            ? write
            : (snapshot, fragments) ->
                snapshot.isSameVersion(base) ? write.perform(snapshot, fragments) : Map.of();
    return base.table().naming(() -> edit.toChange(operation, List.of(work)));
  }

  private Dataset<Row> join(Dataset<Row> target, Dataset<Row> rows, List<Field> fields) {
    Dataset<Row> left =
        SnapshotFrames.addressed(target, keys.stream().map(SnapshotFrames::column).toList())
            .as("target");
    Dataset<Row> right = rows.as("source");
    Column matches =
        IntStream.range(0, keys.size())
            .mapToObj(
                i ->
                    functions.col("target." + left.columns()[i + 1]).equalTo(ofSource(keys.get(i))))
            .reduce(Column::and)
            .orElseThrow();
    Stream<Column> selected =
        IntStream.range(0, fields.size())
            .mapToObj(i -> ofSource(fields.get(i).getName()).as("_lance_value_" + i));
    return left.join(right, matches)
        .select(
            Stream.concat(Stream.of(functions.col("target." + ColumnNames.ROW_ADDRESS)), selected)
                .toArray(Column[]::new));
  }

  private static Column ofSource(String name) {
    return functions.col("source." + QuotingUtils.quoteIdentifier(name));
  }

  private void refuseRepeatedKey() {
    Column[] columns = keys.stream().map(SnapshotFrames::column).toArray(Column[]::new);
    List<Row> repeated =
        source
            .select(columns)
            .na()
            .drop()
            .groupBy(columns)
            .agg(functions.count("*").as("_lance_rows"))
            .where("_lance_rows > 1")
            .drop("_lance_rows")
            .takeAsList(1);
    if (!repeated.isEmpty()) {
      throw Refusal.invalidValue(
          base.table(),
          "the source repeats the key %s = %s. Keep one source row for each key."
              .formatted(keys, repeated.get(0)));
    }
  }
}
