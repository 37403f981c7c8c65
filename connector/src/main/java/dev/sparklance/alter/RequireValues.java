package dev.sparklance.alter;

import static org.apache.spark.sql.functions.exists;
import static org.apache.spark.sql.functions.map_values;

import dev.sparklance.commit.change.ColumnWork;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Options;
import dev.sparklance.schema.Fields;
import dev.sparklance.table.DataFragment;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.Column;

/**
 * Checks that a field can be NOT NULL. Lance does not, and a stored NULL would make the table
 * unreadable, even one in a deleted row. So a fragment that has deletions has the column rewritten.
 *
 * @param chain the fields from the top-level column down to it
 */
record RequireValues(List<Field> chain, String name, Options options) implements ColumnWork {
  @Override
  public Map<Integer, DataFragment> perform(Snapshot snapshot, List<DataFragment> fragments) {
    Field column = chain.get(0);
    boolean isNew =
        snapshot
            .schema()
            .flatten()
            .noneMatch(field -> Fields.id(field) == Fields.id(chain.get(chain.size() - 1)));
    if (isNew
        || !SnapshotFrames.of(snapshot, fragments, options)
            .where(lacksValue(SnapshotFrames.column(column.getName()), 0))
            .select()
            .isEmpty()) {
      throw Refusal.invalidValue(
          snapshot.table(),
          "column '%s' cannot be NOT NULL, as it would hold NULL in existing rows. Give them values or a DEFAULT first."
              .formatted(name));
    }
    Set<Integer> ids =
        Fields.flatten(chain.get(chain.size() - 1)).map(Fields::id).collect(Collectors.toSet());
    List<DataFragment> unsure =
        fragments.stream()
            .filter(
                fragment ->
                    fragment.liveRows() < fragment.storedRows()
                        || fragment.fieldIds().noneMatch(ids::contains))
            .toList();
    return ColumnWrite.copying(List.of(column), options).perform(snapshot, unsure);
  }

  private Column lacksValue(Column value, int depth) {
    if (depth == chain.size() - 1) {
      return value.isNull();
    }
    Field field = chain.get(depth);
    if (field.getType() instanceof ArrowType.Struct) {
      return value
          .isNotNull()
          .and(lacksValue(value.getField(chain.get(depth + 1).getName()), depth + 1));
    }
    return exists(
        field.getType() instanceof ArrowType.Map ? map_values(value) : value,
        item -> lacksValue(item, depth + 1));
  }
}
