package dev.sparklance.statistics;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.filter.Bounds;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.layout.Layout;
import dev.sparklance.layout.LayoutColumns;
import dev.sparklance.layout.PartitionField;
import dev.sparklance.layout.PartitionKey;
import dev.sparklance.schema.Fields;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.FileStatistics;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tells from statistics where a version's fragments stand in a layout. Another client's may stand
 * nowhere.
 */
public final class FragmentPlaces {

  private final Snapshot snapshot;
  private final Layout layout;
  private final TableStatistics statistics;
  private final List<FilterColumn> columns;

  public FragmentPlaces(Snapshot snapshot, Layout layout) {
    this.snapshot = snapshot;
    this.layout = layout;
    statistics = TableStatistics.of(snapshot);
    columns =
        layout.partitioning().stream()
            .map(
                field ->
                    new FilterColumn(
                        idOf(field.column()),
                        field.column(),
                        LayoutColumns.typeOf(snapshot.schema(), field.column()),
                        true))
            .toList();
  }

  /** The partition of all its rows. Nothing if they are of several, or may be. */
  public Optional<PartitionKey> keyOf(DataFragment fragment) {
    return keyOf(fragment, statistics);
  }

  /** The same for a fragment that is about to be committed. */
  public Optional<PartitionKey> keyOfWritten(DataFragment written) {
    return keyOf(written, TableStatistics.ofWritten(snapshot, written));
  }

  /** Whether a compaction wrote it under this very layout. */
  public boolean isArranged(DataFragment fragment) {
    Optional<String> mark = Optional.of(mark());
    return !layout.isEmpty()
        && layout.columns().stream()
            .map(this::idOf)
            .allMatch(
                id ->
                    statistics
                        .ofFile(fragment, id)
                        .flatMap(file -> file.arrangement(id))
                        .equals(mark));
  }

  /** A fragment that a compaction has just written, marked so. */
  public DataFragment asArranged(DataFragment written) {
    DataFragment marked = written;
    for (List<String> column : layout.columns()) {
      marked =
          marked.withStatistics(
              FileStatistics.ofArrangement(written.storedRows(), idOf(column), mark()));
    }
    return marked;
  }

  /** By field ids, so that it outlives a rename. */
  private String mark() {
    return "%s %s"
        .formatted(
            layout.partitioning().stream()
                .map(field -> field.kind() + ":" + field.buckets() + ":" + idOf(field.column()))
                .toList(),
            layout.clustering().stream().map(this::idOf).toList());
  }

  private Optional<PartitionKey> keyOf(DataFragment fragment, TableStatistics known) {
    @Nullable Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      PartitionField field = layout.partitioning().get(i);
      int id = columns.get(i).fieldId();
      Bounds bounds = known.bounds(fragment, columns.get(i));
      values[i] = field.apply(bounds.min());
      if (bounds.isConstant()) {
        continue;
      }
      if (field.kind() == PartitionField.Kind.BUCKET) {
        values[i] =
            known
                .ofFile(fragment, id)
                .flatMap(file -> file.bucket(id))
                .filter(bucket -> bucket.buckets() % field.buckets() == 0)
                .map(bucket -> bucket.number() % field.buckets())
                .orElse(null);
      } else if (bounds.mayHoldNulls()
          || !bounds.exact()
          || !Objects.deepEquals(values[i], field.apply(bounds.max()))) {
        values[i] = null;
      }
      if (values[i] == null) {
        return Optional.empty();
      }
    }
    return Optional.of(new PartitionKey(values));
  }

  private int idOf(List<String> column) {
    return Fields.id(snapshot.schema().find(column).orElseThrow());
  }
}
