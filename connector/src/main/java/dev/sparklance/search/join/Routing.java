package dev.sparklance.search.join;

import dev.sparklance.engine.index.VectorPartitions;
import dev.sparklance.search.Metric;
import dev.sparklance.search.Wanted;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Says which partitions of an index each query looks in.
 *
 * @param probes the number of nearest partitions
 * @param sizes for some keys, the rows that pass the filter in each partition. The rows of other
 *     keys are too few to route, and are compared with all queries of their key.
 */
record Routing(VectorPartitions partitions, Metric metric, int probes, List<KeySizes> sizes)
    implements Serializable {
  /** {@code rows} has an entry for each partition, and before them one for the rows in none. */
  record KeySizes(UnsafeRow key, long[] rows) implements Serializable {}

  private static final int QUERIES_AT_ONCE = 2048;

  /** Takes a query's number and the partitions that it looks in. */
  interface Routes {
    void add(int query, int[] partitions);
  }

  /** A query goes on to further partitions if the nearest have fewer than {@code k} rows. */
  void route(VectorList queries, int[] routed, IntFunction<long[]> sizesOf, int k, Routes routes) {
    IntStream.Builder lacking = IntStream.builder();
    rank(
        queries,
        routed,
        probes,
        (query, nearest) -> {
          if (needed(nearest, sizesOf.apply(query), k) <= nearest.length) {
            routes.add(query, nearest);
          } else {
            lacking.add(query);
          }
        });
    rank(
        queries,
        lacking.build().toArray(),
        partitions.count(),
        (query, all) ->
            routes.add(
                query,
                Arrays.copyOf(all, Math.min(all.length, needed(all, sizesOf.apply(query), k)))));
  }

  /** Finds the nearest partitions of some queries, the nearest first. */
  void rank(VectorList queries, int[] some, int count, Routes routes) {
    if (some.length == 0) {
      return;
    }
    VectorList centroids = VectorList.of(partitions.centroids(), partitions.dimension());
    long[] names = LongStream.range(0, centroids.size()).toArray();
    NearestLists nearest = new NearestLists(queries.size(), Wanted.nearest(count));
    // Lance puts a vector of length 1 into the partition that is nearest by L2.
    Comparer comparer =
        new Comparer(metric == Metric.COSINE ? Metric.L2 : metric, false, queries, nearest);
    for (int from = 0; from < some.length; from += QUERIES_AT_ONCE) {
      int[] part = Arrays.copyOfRange(some, from, Math.min(some.length, from + QUERIES_AT_ONCE));
      for (int first = 0; first < names.length; first += Comparer.MOST_ROWS) {
        comparer.compare(
            part,
            centroids,
            IntStream.range(first, Math.min(names.length, first + Comparer.MOST_ROWS)).toArray(),
            names);
      }
      for (int query : part) {
        routes.add(
            query,
            Arrays.stream(nearest.take(query, 1).drain(0))
                .mapToInt(hit -> (int) hit.rowId())
                .toArray());
      }
    }
  }

  /** How many of these partitions it takes to have {@code k} rows, or one more than there are. */
  private static int needed(int[] nearest, long[] sizes, int k) {
    long rows = sizes[0];
    int taken = 0;
    while (rows < k && taken < nearest.length) {
      rows += sizes[nearest[taken++] + 1];
    }
    return rows < k ? taken + 1 : taken;
  }
}
