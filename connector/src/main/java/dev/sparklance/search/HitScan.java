package dev.sparklance.search;

import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.option.SearchSettings;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Supplier;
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
import org.jspecify.annotations.Nullable;

/**
 * Searches when the query starts to run, and has tasks fetch the rows that were found, best first.
 */
final class HitScan implements Scan, Batch, SupportsReportStatistics {
  private static final int HITS_PER_TASK = 16_384;
  private static final int HITS_PER_FETCH = 128;

  private record Task(HitRows rows, List<SearchHit> hits) implements InputPartition {}

  private record Estimate(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}

  private final HitRows rows;
  private final String description;
  private final Supplier<List<SearchHit>> search;
  private @Nullable List<SearchHit> found;

  HitScan(HitRows rows, String description, Supplier<List<SearchHit>> search) {
    this.rows = rows;
    this.description = description;
    this.search = search;
  }

  @Override
  public StructType readSchema() {
    return rows.columns();
  }

  @Override
  public String description() {
    return description;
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
    long most = rows.stored().options().get(SearchSettings.K);
    return new Estimate(OptionalLong.of(most * rows.estimateWidth()), OptionalLong.of(most));
  }

  @Override
  public synchronized InputPartition[] planInputPartitions() {
    if (found == null) {
      found = search.get();
    }
    return chunks(found, HITS_PER_TASK)
        .map(hits -> new Task(rows, hits))
        .toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return partition -> new Reader((Task) partition);
  }

  static Stream<List<SearchHit>> chunks(List<SearchHit> hits, int size) {
    return IntStream.iterate(0, from -> from < hits.size(), from -> from + size)
        .mapToObj(from -> List.copyOf(hits.subList(from, Math.min(hits.size(), from + size))));
  }

  private static final class Reader implements PartitionReader<InternalRow> {
    private final Function<List<SearchHit>, List<InternalRow>> fetch;
    private final Iterator<List<SearchHit>> pending;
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
