package dev.sparklance.alter;

import static org.apache.spark.sql.functions.exists;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.transform;
import static org.apache.spark.sql.functions.transform_keys;
import static org.apache.spark.sql.functions.transform_values;
import static org.apache.spark.sql.functions.when;

import dev.sparklance.commit.change.ColumnWork;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.option.Options;
import dev.sparklance.scan.MetadataColumns;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.table.DataFragment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;

/**
 * Rewrites a column that gained a nested field, in the fragments where Lance could not supply the
 * NULLs itself: it aborts on a map that lacks a field, and gives a batch of structs that are all
 * NULL as structs of NULLs.
 */
record FillNewFields(Field before, Field after, SparkTypes types, Options options)
    implements ColumnWork {
  static boolean gainsFields(Field before, Field after) {
    return after.getChildren().stream()
        .anyMatch(child -> earlier(before, child).map(old -> gainsFields(old, child)).orElse(true));
  }

  @Override
  public Map<Integer, DataFragment> perform(Snapshot snapshot, List<DataFragment> fragments) {
    Column value = SnapshotFrames.column(before.getName());
    Dataset<Row> rows = SnapshotFrames.of(snapshot, fragments, options);
    Set<Integer> ids =
        Set.copyOf(
            rows.select(
                    rows.metadataColumn(MetadataColumns.FRAGMENT_ID),
                    isMisread(value, before, after).as("_lance_misread"))
                .where("_lance_misread")
                .drop("_lance_misread")
                .distinct()
                .as(Encoders.INT())
                .collectAsList());
    List<Column> filled = List.of(fill(value, before, after));
    return new ColumnWrite(
            List.of(after),
            ColumnWrite.Others.BECOME_NULL,
            options,
            (version, chosen) -> SnapshotFrames.addressed(chosen, filled))
        .perform(
            snapshot, fragments.stream().filter(fragment -> ids.contains(fragment.id())).toList());
  }

  private static Column isMisread(Column value, Field before, Field after) {
    if (!gainsFields(before, after)) {
      return lit(false);
    } else if (after.getType() instanceof ArrowType.Map) {
      return lit(true);
    } else if (!Fields.isPlainStruct(after)) {
      return value
          .isNull()
          .or(exists(value, item -> isMisread(item, child(before, 0), child(after, 0))));
    }
    return after.getChildren().stream()
        .flatMap(
            child ->
                earlier(before, child)
                    .map(old -> isMisread(value.getField(old.getName()), old, child))
                    .stream())
        .reduce(value.isNull(), Column::or);
  }

  private Column fill(Column value, Field before, Field after) {
    if (!gainsFields(before, after)) {
      return value;
    } else if (after.getType() instanceof ArrowType.Map) {
      Field old = child(before, 0);
      Field entries = child(after, 0);
      Column keyed =
          transform_keys(value, (key, item) -> fill(key, child(old, 0), child(entries, 0)));
      return transform_values(keyed, (key, item) -> fill(item, child(old, 1), child(entries, 1)));
    } else if (!Fields.isPlainStruct(after)) {
      return transform(value, (Column item) -> fill(item, child(before, 0), child(after, 0)));
    }
    Column[] members =
        after.getChildren().stream()
            .map(
                child ->
                    earlier(before, child)
                        .map(old -> fill(value.getField(old.getName()), old, child))
                        .orElseGet(
                            () ->
                                lit(null)
                                    .cast(
                                        CharVarcharUtils.replaceCharVarcharWithString(
                                            types.type(child))))
                        .as(child.getName()))
            .toArray(Column[]::new);
    return when(value.isNotNull(), struct(members));
  }

  private static Optional<Field> earlier(Field parent, Field child) {
    return parent.getChildren().stream()
        .filter(old -> Fields.id(old) == Fields.id(child))
        .findFirst();
  }

  private static Field child(Field parent, int index) {
    return parent.getChildren().get(index);
  }
}
