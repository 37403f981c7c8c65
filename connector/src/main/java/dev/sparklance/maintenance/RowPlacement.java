package dev.sparklance.maintenance;

import dev.sparklance.layout.HilbertCurve;
import dev.sparklance.layout.Layout;
import dev.sparklance.layout.LayoutColumns;
import dev.sparklance.layout.LayoutValues;
import dev.sparklance.layout.PartitionKey;
import dev.sparklance.schema.TableSchema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Where a compaction sends each row: to which task, and in what order there. It is worked out from
 * a sample.
 *
 * @param steps for each column of a curve, the values that cut the sample into equal parts
 * @param cuts the first place of each task but the first
 */
record RowPlacement(
    Layout layout, TableSchema schema, List<@Nullable Object[]> steps, List<Place> cuts)
    implements Serializable {

  /** What the layout sees of one row. */
  record Sample(PartitionKey key, @Nullable Object[] clustered, long address)
      implements Serializable {}

  /** A partition, and a value that orders its rows. Null comes first. */
  record Place(PartitionKey key, @Nullable Object value) implements Serializable {}

  /**
   * Reads rows that have the fields of {@code columns}, and end with their address. For one thread.
   */
  static Function<InternalRow, Sample> reader(Layout layout, TableSchema columns, StructType rows) {
    LayoutValues keys = new LayoutValues(layout, columns, rows);
    var values =
        layout.clustering().stream().map(path -> LayoutValues.reader(columns, rows, path)).toList();
    return row -> {
      @Nullable Object[] clustered = new Object[values.size()];
      Arrays.setAll(clustered, i -> InternalRow.copyValue(values.get(i).apply(row)));
      return new Sample(keys.keyOf(row), clustered, row.getLong(rows.size() - 1));
    };
  }

  /** The sizes are in rows of the sample. A partition is cut only after a whole file. */
  static RowPlacement of(
      Layout layout, TableSchema schema, List<Sample> sample, double perTask, double perFile) {
    RowPlacement placement = new RowPlacement(layout, schema, new ArrayList<>(), new ArrayList<>());
    if (placement.followsCurve() && !sample.isEmpty()) {
      IntStream.range(0, layout.clustering().size())
          .forEach(column -> placement.steps.add(placement.stepsOf(column, sample)));
    }
    Router router = placement.new Router();
    List<Place> places = sample.stream().map(router::placeOf).sorted(router.order).toList();
    for (int i = 1, taskStart = 0, partitionStart = 0; i < places.size(); i++) {
      Place place = places.get(i);
      boolean newPartition = !place.key().equals(places.get(i - 1).key());
      partitionStart = newPartition ? i : partitionStart;
      if (i - taskStart >= perTask
          && (newPartition
              || (i - partitionStart >= perFile
                  && router.order.compare(places.get(i - 1), place) < 0))) {
        placement.cuts.add(newPartition ? new Place(place.key(), null) : place);
        taskStart = i;
        partitionStart = i;
      }
    }
    return placement;
  }

  int tasks() {
    return cuts.size() + 1;
  }

  /**
   * Whether a place's value is the one clustering column's. Otherwise it is a number: a position on
   * the curve, or the address.
   */
  boolean isByOneColumn() {
    return layout.clustering().size() == 1;
  }

  /** Places rows, for one thread. */
  final class Router {

    private final List<Comparator<@Nullable Object>> columns =
        IntStream.range(0, layout.clustering().size()).mapToObj(column -> orderOf(column)).toList();
    private final Comparator<@Nullable Object> values =
        isByOneColumn() ? columns.get(0) : orderOf(DataTypes.LongType);
    private final Comparator<Place> order =
        Comparator.comparing(Place::key, PartitionKey.order(layout.keyType(schema)))
            .thenComparing((one, other) -> values.compare(one.value(), other.value()));

    Place placeOf(Sample row) {
      if (!followsCurve()) {
        return new Place(
            row.key(), isByOneColumn() ? row.clustered()[0] : Long.valueOf(row.address()));
      }
      int[] cell = new int[columns.size()];
      for (int i = 0; i < steps.size(); i++) {
        int found = Arrays.binarySearch(steps.get(i), row.clustered()[i], columns.get(i));
        cell[i] = found < 0 ? -found - 1 : found;
      }
      return new Place(row.key(), new HilbertCurve(cell.length).position(cell));
    }

    int taskOf(Place place) {
      int found = Collections.binarySearch(cuts, place, order);
      return found < 0 ? -found - 1 : found + 1;
    }
  }

  private boolean followsCurve() {
    return layout.clustering().size() > 1;
  }

  /** Ranks rather than values, so that a skewed column counts as much as an even one. */
  private @Nullable Object[] stepsOf(int column, List<Sample> sample) {
    @Nullable Object[] sorted =
        sample.stream().<@Nullable Object>map(row -> row.clustered()[column]).toArray();
    Arrays.sort(sorted, orderOf(column));
    int side = new HilbertCurve(layout.clustering().size()).side();
    return IntStream.range(1, side)
        .<@Nullable Object>mapToObj(step -> sorted[(int) ((long) step * sorted.length / side)])
        .toArray();
  }

  private Comparator<@Nullable Object> orderOf(int column) {
    return orderOf(LayoutColumns.typeOf(schema, layout.clustering().get(column)));
  }

  private static Comparator<@Nullable Object> orderOf(DataType type) {
    return Comparator.nullsFirst(TypeUtils.getInterpretedOrdering(type));
  }
}
