package dev.sparklance.search;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.error.Refusal;
import dev.sparklance.index.IndexColumns;
import dev.sparklance.option.Setting;
import dev.sparklance.scan.TableState;
import dev.sparklance.table.ColumnNames;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.arrow.vector.types.pojo.Field;

/** Finds the column that a search means. */
final class SearchedColumn {
  private SearchedColumn() {}

  /**
   * The one that was named, or else the only one with an index, or else the only one that suits.
   */
  static Field of(
      TableState table,
      Setting<String> setting,
      String kind,
      Predicate<Field> suits,
      Predicate<IndexEntry> serves) {
    Snapshot snapshot = table.snapshot();
    Optional<String> named = table.options().given(setting);
    if (named.isPresent()) {
      return named(snapshot, named.get());
    }
    List<Field> suited = snapshot.schema().fields().stream().filter(suits).toList();
    List<Field> indexed =
        suited.stream().filter(field -> index(snapshot, field, serves).isPresent()).toList();
    List<Field> candidates = indexed.isEmpty() ? suited : indexed;
    if (candidates.size() != 1) {
      throw Refusal.invalidArgument(
          snapshot.table(),
          candidates.isEmpty()
              ? "it has no %s column to search. Add one, or search another table.".formatted(kind)
              : "it has the %s columns %s. Name one as '%s'."
                  .formatted(
                      kind, candidates.stream().map(Field::getName).toList(), setting.key()));
    }
    return candidates.get(0);
  }

  static Field named(Snapshot snapshot, String name) {
    return snapshot.schema().find(IndexColumns.resolve(snapshot, List.of(name))).orElseThrow();
  }

  static Optional<IndexEntry> index(Snapshot snapshot, Field column, Predicate<IndexEntry> serves) {
    return IndexEntry.all(snapshot).stream()
        .filter(index -> index.column().equals(List.of(column.getName())) && serves.test(index))
        .findFirst();
  }

  /** Whether Lance can be asked to search through an index. */
  static boolean isUsable(IndexEntry index) {
    return index.snapshot().capabilities().listsFragments()
        && ColumnNames.isAddressable(index.column().get(0))
        && !index.covered().isEmpty();
  }
}
