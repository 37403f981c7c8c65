package dev.sparklance.search;

import dev.sparklance.engine.Datasets;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.DriverRead;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.task.Projection;
import dev.sparklance.table.Lazy;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.types.StructType;

/**
 * Searches when the query starts to run, and has tasks fetch the rows that were found, best first.
 */
final class HitScan implements Scan, Batch, SupportsReportStatistics, DriverRead.Source {
  private static final int HITS_PER_TASK = 16_384;
  private static final int HITS_PER_FETCH = 128;

  private record Task(HitRows rows, List<ScoredRow> hits) implements InputPartition {}

  private record Estimate(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}

  private final HitRows rows;
  private final Search search;
  private final Lazy<List<ScoredRow>> found;

  HitScan(HitRows rows, Search search) {
    this.rows = rows;
    this.search = search;
    found = new Lazy<>(() -> search.run(rows.added()));
  }

  /** A few rows are fetched sooner than a job starts. */
  @Override
  public Optional<DriverRead> onDriver() {
    if (!rows.stored().options().get(Settings.DRIVER_LOOKUPS)
        || new Projection(rows.stored()).blobColumns() > 0) {
      return Optional.empty();
    }
    return Optional.of(
        () -> {
          // One lease for all calls of lance-core, since the end of each would measure its caches.
          try (Datasets.Lease unused = Datasets.lease(rows.stored().snapshot())) {
            return Optional.of(found.get())
                .filter(
                    hits ->
                        hits.size() <= HITS_PER_FETCH
                            && hits.size() * rows.estimateWidth() <= CostModel.MOST_LOOKUP_BYTES)
                .map(hits -> rows.fetcher().apply(hits).stream());
          }
        });
  }

  @Override
  public StructType readSchema() {
    return rows.columns();
  }

  @Override
  public String description() {
    return "Lance version %d, %s, ReadSchema: %s"
        .formatted(rows.stored().snapshot().version(), search, rows.columns().simpleString());
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.UNSUPPORTED;
  }

  /** A small estimate lets Spark broadcast the result into a join. */
  @Override
  public Statistics estimateStatistics() {
    long most = search.mostRows();
    return new Estimate(OptionalLong.of(most * rows.estimateWidth()), OptionalLong.of(most));
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return chunks(found.get(), HITS_PER_TASK)
        .map(hits -> new Task(rows, hits))
        .toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return partition -> new Reader((Task) partition);
  }

  static <T> Stream<List<T>> chunks(List<T> hits, int size) {
    return IntStream.iterate(0, from -> from < hits.size(), from -> from + size)
        .mapToObj(from -> List.copyOf(hits.subList(from, Math.min(hits.size(), from + size))));
  }

  private static final class Reader implements PartitionReader<InternalRow> {
    private final Function<List<ScoredRow>, List<InternalRow>> fetch;
    private final Iterator<List<ScoredRow>> pending;
    private final Deque<InternalRow> fetched = new ArrayDeque<>();

    Reader(Task task) {
      fetch = task.rows().fetcher();
      pending = chunks(task.hits(), HITS_PER_FETCH).iterator();
    }

    @Override
    public boolean next() {
      fetched.poll();
      if (fetched.isEmpty() && pending.hasNext()) {
        fetched.addAll(fetch.apply(pending.next()));
      }
      return !fetched.isEmpty();
    }

    @Override
    public InternalRow get() {
      return fetched.element();
    }

    @Override
    public void close() {}
  }
}
