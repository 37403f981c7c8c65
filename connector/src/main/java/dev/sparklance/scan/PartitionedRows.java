package dev.sparklance.scan;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.commit.change.Change;
import dev.sparklance.commit.change.Deletions;
import dev.sparklance.commit.change.RowDelta;
import dev.sparklance.commit.conflict.FragmentDiff;
import dev.sparklance.commit.conflict.ReadSet;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.statistics.StatisticsCollector;
import dev.sparklance.error.Refusal;
import dev.sparklance.layout.Layout;
import dev.sparklance.layout.LayoutColumns;
import dev.sparklance.layout.LayoutValues;
import dev.sparklance.layout.PartitionField;
import dev.sparklance.layout.PartitionKey;
import dev.sparklance.option.Options;
import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.SplitReader;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.spark.Cluster;
import dev.sparklance.statistics.FragmentPlaces;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.TableMetadata;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.ObjLongConsumer;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.DataTypes;

/**
 * Finds a version's rows by partition. A fragment that statistics place in one partition is not
 * read.
 */
public final class PartitionedRows {

  /**
   * What a partition has. A fragment with rows of several counts for each, with its share of the
   * bytes.
   */
  public record Size(long rows, long fragments, long bytes) implements Serializable {

    Size plus(Size other) {
      return new Size(rows + other.rows, fragments + other.fragments, bytes + other.bytes);
    }
  }

  private record InFragment(PartitionKey key, int fragment) implements Serializable {}

  /** Reads each row's partition and address. */
  private record Keys(ReadSpec spec, Layout layout, TableSchema columns) implements Serializable {

    void forEach(Split split, ObjLongConsumer<PartitionKey> visitor) {
      LayoutValues values = new LayoutValues(layout, columns, spec.columns());
      SplitReader.forEachRow(
          spec,
          split,
          row -> visitor.accept(values.keyOf(row), row.getLong(columns.fields().size())));
    }

    List<Split> splits(List<DataFragment> fragments) {
      return new ScanPlanner(spec).planFragments(fragments);
    }
  }

  private final Snapshot snapshot;
  private final FragmentPlaces places;
  private final Keys keys;

  public PartitionedRows(Snapshot snapshot, Layout layout, Options options) {
    this.snapshot = snapshot;
    places = new FragmentPlaces(snapshot, layout);
    TableSchema columns =
        LayoutColumns.only(
            snapshot.schema(), layout.partitioning().stream().map(PartitionField::column).toList());
    keys =
        new Keys(
            ReadSpec.of(
                snapshot,
                SparkTypes.VERBATIM
                    .schema(columns)
                    .add(ColumnNames.ROW_ADDRESS, DataTypes.LongType, false),
                options),
            layout,
            columns);
  }

  /** The partitions that have live rows in some fragments. */
  public Map<PartitionKey, Size> sizesIn(List<DataFragment> fragments) {
    Map<InFragment, Long> rows = new HashMap<>();
    List<DataFragment> mixed =
        place(
            fragments,
            (key, fragment) -> rows.put(new InFragment(key, fragment.id()), fragment.liveRows()));
    Keys shipped = keys;
    Cluster.map(
            keys.splits(mixed),
            split -> {
              HashMap<InFragment, Long> counted = new HashMap<>();
              shipped.forEach(
                  split,
                  (key, address) ->
                      counted.merge(
                          new InFragment(key, DataFragment.idOf(address)), 1L, Long::sum));
              return counted;
            })
        .forEach(counted -> counted.forEach((place, count) -> rows.merge(place, count, Long::sum)));
    Map<PartitionKey, Size> sizes = new HashMap<>();
    rows.forEach(
        (place, count) -> {
          DataFragment fragment = snapshot.metadata().fragment(place.fragment());
          if (count > 0) {
            sizes.merge(
                place.key(),
                new Size(
                    count, 1, (long) (fragment.bytes() * ((double) count / fragment.liveRows()))),
                Size::plus);
          }
        });
    return sizes;
  }

  /**
   * The change that gives some partitions other rows, or none. It conflicts only with changes of
   * those partitions.
   */
  public Change replace(
      Set<PartitionKey> partitions,
      List<DataFragment> written,
      String statement,
      ReadSet otherReads) {
    Deletions deletions = new Deletions();
    List<DataFragment> mixed =
        place(
            partitions.isEmpty() ? List.of() : snapshot.fragments(),
            (key, fragment) -> {
              if (partitions.contains(key)) {
                deletions.addWhole(fragment);
              }
            });
    Keys shipped = keys;
    Set<PartitionKey> wanted = Set.copyOf(partitions);
    Cluster.map(
            keys.splits(mixed),
            split -> {
              Deletions found = new Deletions();
              shipped.forEach(
                  split,
                  (key, address) -> {
                    if (wanted.contains(key)) {
                      found.add(address);
                    }
                  });
              return found;
            })
        .forEach(deletions::addAll);
    return new RowDelta(
        snapshot,
        new InPartitions(wanted).and(otherReads),
        deletions,
        written,
        new CommitNote(statement, DataFragment.liveRows(written), 0, deletions.count()));
  }

  /** The partitions of files that our writers have just made. */
  public Set<PartitionKey> keysOf(List<DataFragment> written) {
    return written.stream()
        .map(
            fragment ->
                places
                    .keyOfWritten(fragment)
                    .orElseThrow(
                        () ->
                            Refusal.invalidValue(
                                snapshot.table(),
                                "a new row has a value of more than %d bytes in a column of %s, so its partition cannot be replaced. Use replaceWhere."
                                    .formatted(
                                        StatisticsCollector.LONGEST_PARTITION_VALUE,
                                        keys.layout()))))
        .collect(Collectors.toSet());
  }

  /** Visits the fragments that lie in one known partition, and returns the others. */
  private List<DataFragment> place(
      List<DataFragment> fragments, BiConsumer<PartitionKey, DataFragment> visitor) {
    List<DataFragment> mixed = new ArrayList<>();
    fragments.forEach(
        fragment ->
            places
                .keyOf(fragment)
                .ifPresentOrElse(key -> visitor.accept(key, fragment), () -> mixed.add(fragment)));
    return mixed;
  }

  private final class InPartitions implements ReadSet {

    private final Set<PartitionKey> partitions;

    InPartitions(Set<PartitionKey> partitions) {
      this.partitions = partitions;
    }

    @Override
    public long countIn(TableMetadata version, List<DataFragment> fragments) {
      PartitionedRows then =
          new PartitionedRows(
              Snapshot.of(snapshot.table(), version), keys.layout(), keys.spec().options());
      LongAdder count = new LongAdder();
      List<DataFragment> mixed =
          then.place(
              fragments,
              (key, fragment) -> count.add(partitions.contains(key) ? fragment.liveRows() : 0));
      then.keys
          .splits(mixed)
          .forEach(
              split ->
                  then.keys.forEach(
                      split, (key, address) -> count.add(partitions.contains(key) ? 1 : 0)));
      return count.sum();
    }

    @Override
    public boolean isRewrittenIn(
        TableMetadata before, TableMetadata after, FragmentDiff.Pair fragment) {
      return countIn(before, List.of(fragment.before())) > 0
          || countIn(after, List.of(fragment.after())) > 0;
    }
  }
}
