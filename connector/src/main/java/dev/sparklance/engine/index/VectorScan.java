package dev.sparklance.engine.index;

import dev.sparklance.engine.Datasets;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.format.FragmentMessages;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.scan.ScanRequest;
import dev.sparklance.engine.workaround.InterleavedRowIds;
import dev.sparklance.filter.Filter;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.apache.arrow.vector.Float4Vector;
import org.lance.Dataset;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;
import org.lance.ipc.ScanStats;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * Asks a vector index for the rows that it estimates to be nearest.
 *
 * <p>Lance is shown only the fragments that the index covers. Given others, it would replace the
 * index's estimates with true distances, and would find an updated row by its old vector.
 *
 * @param covered the ids of those fragments
 * @param coversAll whether the version has no others
 * @param filter applied before the best rows are taken
 */
public record VectorScan(
    Snapshot snapshot,
    VectorField field,
    String metric,
    Set<Integer> covered,
    boolean coversAll,
    Filter filter,
    boolean useScalarIndex)
    implements Serializable {
  private static final String DISTANCE = "_distance";
  private static final int BATCH_ROWS = 8192;

  /** Lance asks a graph for this many times the rows, as several vectors may be one row's. */
  private static final int MULTIVECTOR_SURPLUS = 10;

  private record ViewOf(String column) {}

  /**
   * How far a search goes.
   *
   * @param rows the number to return
   * @param partitions the number to look in, in each segment
   * @param breadth the nodes that a graph keeps in view; at least {@code rows}
   */
  public record Effort(int rows, int partitions, int breadth) {}

  /**
   * What an index found.
   *
   * @param hits rows with its estimates, least first; some may not be {@link #live}
   * @param compared the vectors in the partitions that it looked in, or 0 for a graph
   */
  public record Ranking(List<SearchHit> hits, long compared) {}

  public static VectorScan of(
      IndexEntry index, VectorField field, Filter filter, boolean useScalarIndex) {
    return new VectorScan(
        index.snapshot(),
        field,
        index.definition().metric(),
        index.covered().stream().map(DataFragment::id).collect(Collectors.toSet()),
        index.uncovered().isEmpty(),
        filter,
        useScalarIndex);
  }

  public Ranking nearest(float[] query, Effort effort) {
    ScanRequest request =
        ScanRequest.of(
                List.of(List.of(ColumnNames.ROW_ID), List.of(DISTANCE)),
                Optional.empty(),
                BATCH_ROWS)
            .where(filter, useScalarIndex);
    Query nearest =
        new Query.Builder()
            .setColumn(field.name())
            .setKey(query)
            .setK(effort.rows())
            .setDistanceType(VectorField.distanceType(metric))
            // Given only a minimum, Lance looks in nearly every partition of real embeddings.
            .setNprobes(effort.partitions())
            .setEf(effort.breadth() * (field.multi() ? MULTIVECTOR_SURPLUS : 1))
            .build();
    ScanOptions options =
        Batches.options(snapshot, request)
            .prefilter(true)
            .collectStats(true)
            .nearest(nearest)
            .build();
    List<SearchHit> hits = new ArrayList<>();
    AtomicReference<LanceScanner> opened = new AtomicReference<>();
    try (Batches batches =
        new Batches(
            snapshot,
            (version, owner) -> {
              LanceScanner scanner = dataset(version).newScan(options);
              owner.accept(scanner);
              opened.set(scanner);
              return scanner.scanBatches();
            })) {
      while (batches.next()) {
        // lance-core answers a query that it finds invalid with every row, and then this throws.
        Float4Vector estimates = (Float4Vector) batches.vector(List.of(DISTANCE));
        List<Long> rowIds = batches.rowIds();
        for (int row = 0; row < rowIds.size(); row++) {
          if (!estimates.isNull(row)) {
            hits.add(new SearchHit(rowIds.get(row), estimates.get(row)));
          }
        }
      }
      return new Ranking(
          hits,
          Objects.requireNonNull(opened.get())
              .getStats()
              .map(ScanStats::getIndexComparisons)
              .orElse(0L));
    }
  }

  /**
   * The row ids that are still in a covered fragment. An index goes on finding rows that have left
   * it.
   */
  public List<Long> live(Collection<Long> rowIds) {
    if (rowIds.isEmpty() || snapshot.capabilities().rowIdsAreAddresses()) {
      return rowIds.stream().filter(id -> covered.contains(DataFragment.idOf(id))).toList();
    }
    List<Long> live = new ArrayList<>();
    try (Batches rows =
        new Batches(
            snapshot,
            (version, owner) ->
                dataset(version).takeRows(List.copyOf(rowIds), List.of(ColumnNames.ROW_ID)))) {
      while (rows.next()) {
        live.addAll(rows.rowIds());
      }
    }
    return live;
  }

  private Dataset dataset(Datasets.Lease version) {
    return coversAll
        ? InterleavedRowIds.searchable(snapshot, version)
        : version.view(snapshot, new ViewOf(field.name()), this::onlyCovered);
  }

  private UnknownFieldSet onlyCovered(UnknownFieldSet stored) throws IOException {
    UnknownFieldSet manifest = InterleavedRowIds.joined(stored);
    return FragmentMessages.replace(
        manifest,
        FragmentMessages.of(manifest).stream()
            .filter(fragment -> covered.contains(FragmentMessages.id(fragment)))
            .toList());
  }
}
