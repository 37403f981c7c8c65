package dev.sparklance.engine;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.UInt8Vector;
import org.jspecify.annotations.Nullable;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/**
 * Lance's own searches. They return only row ids: with {@code _rowaddr} or a blob in the
 * projection, a search aborts the JVM.
 *
 * @param fragments the ids to search, or null for all
 * @param filter in Lance's SQL, applied before the best rows are taken
 */
public record SearchScan(
    Snapshot snapshot,
    String column,
    @Nullable List<Integer> fragments,
    @Nullable String filter,
    boolean useScalarIndex)
    implements Serializable {
  public static final String DISTANCE = "_distance";
  public static final String SCORE = "_score";
  private static final int BATCH_ROWS = 8192;
  private static final int LEAST_GRAPH_BREADTH = 100;

  /**
   * How hard a vector index is searched.
   *
   * @param partitions the number to look in
   * @param refineFactor how many times k candidates get their true distance; 0 for none
   */
  public record Effort(int partitions, int refineFactor) implements Serializable {
    public Effort times(int factor) {
      return new Effort(partitions * factor, refineFactor);
    }
  }

  public void nearest(
      float[] query, int k, String metric, Effort effort, Consumer<SearchHit> hits) {
    long candidates = (long) k * Math.max(1, effort.refineFactor());
    Query.Builder nearest =
        new Query.Builder()
            .setColumn(column)
            .setKey(query)
            .setK(k)
            .setDistanceType(VectorField.distanceType(metric))
            // Given only a minimum, Lance looks in nearly every partition of real embeddings.
            .setNprobes(effort.partitions())
            .setEf(
                (int)
                    Math.min(Integer.MAX_VALUE, Math.max(LEAST_GRAPH_BREADTH, candidates * 3 / 2)));
    if (effort.refineFactor() > 0) {
      nearest.setRefineFactor(effort.refineFactor());
    }
    read(options(DISTANCE, OptionalLong.empty()).nearest(nearest.build()), DISTANCE, hits);
  }

  private ScanOptions.Builder options(String value, OptionalLong limit) {
    ScanRequest request =
        new ScanRequest(
            List.of(List.of(ScanRequest.ROW_ID), List.of(value)),
            Optional.ofNullable(fragments),
            Optional.ofNullable(filter),
            List.of(),
            0,
            limit,
            new ScanRequest.Tuning(BATCH_ROWS, useScalarIndex));
    return Batches.options(snapshot, request).prefilter(true);
  }

  /**
   * lance-core ignores a query that it finds invalid, and returns every row. Then {@code value} is
   * missing, which throws.
   */
  private void read(ScanOptions.Builder options, String value, Consumer<SearchHit> hits) {
    try (Batches batches = new Batches(snapshot, Batches.scanning(options.build()))) {
      while (batches.next()) {
        List<SearchHit> found = new ArrayList<>();
        report(
            batches.vector(List.of(ScanRequest.ROW_ID)),
            batches.vector(List.of(value)),
            found::add);
        (snapshot.hasStableRowIds() && !found.isEmpty() ? alive(found) : found).forEach(hits);
      }
    }
  }

  /** After a compaction, an index goes on finding the stable ids of rows that had been deleted. */
  private List<SearchHit> alive(List<SearchHit> found) {
    List<String> column = List.of(ScanRequest.ROW_ID);
    Set<Long> alive = new HashSet<>();
    try (Batches rows =
        Batches.take(snapshot, found.stream().map(SearchHit::rowId).toList(), List.of(column))) {
      while (rows.next()) {
        IntStream.range(0, rows.rows())
            .forEach(row -> alive.add(((UInt8Vector) rows.vector(column)).get(row)));
      }
    }
    return found.stream().filter(hit -> alive.contains(hit.rowId())).toList();
  }

  private static void report(FieldVector ids, FieldVector values, Consumer<SearchHit> hits) {
    for (int row = 0; row < ids.getValueCount(); row++) {
      if (!values.isNull(row)) {
        hits.accept(new SearchHit(((UInt8Vector) ids).get(row), ((Float4Vector) values).get(row)));
      }
    }
  }
}
