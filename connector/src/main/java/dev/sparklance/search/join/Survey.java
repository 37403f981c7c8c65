package dev.sparklance.search.join;

import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.engine.index.VectorPartitions;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.search.Wanted;
import dev.sparklance.spark.Cluster;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongToIntFunction;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Joins a sample of the queries exactly, to learn how many partitions the others must look in. That
 * depends on the vectors, the index, the filter and the keys, so no fixed number would do.
 */
record Survey(TableRows table, VectorPartitions partitions, Wanted wanted, QueryBatch sample)
    implements Serializable {
  /**
   * The share of the sample's true rows to reach. It leaves room for the sample's error above 0.95.
   */
  private static final double RECALL = 0.975;

  /** A query's nearest row is often itself, and so proves nothing alone. */
  private static final int LEAST_CHECKED = 10;

  private static final int MOST_CHECKED = 1000;

  /** The counts of rows, by key and partition, that each task sends to the driver. */
  private static final int MOST_SIZES = 1 << 18;

  /** Bringing a query to one more partition takes as long as comparing this many pairs. */
  private static final int PAIRS_PER_PROBE = 60;

  /** The products of small groups take this much longer for each pair. */
  private static final double SLOWING = 1.4;

  /** The lists name each found row by its partition. {@code sizes} is by the number of a key. */
  private record Seen(NearestLists nearest, long[][] sizes) implements Serializable {}

  /** Nothing if comparing each query with all rows is as quick. */
  Optional<Routing> run(List<Split> splits, Optional<Integer> nprobes) {
    Wanted checked = Wanted.nearest(Math.max(LEAST_CHECKED, Math.min(MOST_CHECKED, wanted.k())));
    QueryBlock block = QueryBlock.of(sample, table.keys(), checked, null);
    long[][] sizes = noSizes(block);
    boolean compares = nprobes.isEmpty();
    for (Seen seen : Cluster.map(splits, split -> look(split, checked, compares))) {
      block.nearest().offerAll(seen.nearest());
      for (int key = 0; key < sizes.length; key++) {
        long[] sum = sizes[key];
        long[] more = seen.sizes()[key];
        Arrays.setAll(sum, i -> sum[i] + more[i]);
      }
    }
    // Routing a query costs as much as comparing it with one row for each partition.
    Map<UnsafeRow, Routing.KeySizes> large = table.keys().newMap();
    block
        .keyNumbers()
        .forEach(
            (key, number) -> {
              if (number < sizes.length
                  && Arrays.stream(sizes[number]).sum() > 2L * partitions.count()) {
                large.put(key, new Routing.KeySizes(key, sizes[number]));
              }
            });
    Routing all =
        new Routing(
            partitions, table.exact().metric(), partitions.count(), List.copyOf(large.values()));
    int[] routed =
        IntStream.range(0, sample.size())
            .filter(query -> large.containsKey(sample.keys().get(query)))
            .toArray();
    int probes = nprobes.orElseGet(() -> probesNeeded(all, routed, block.nearest()));
    List<Routing.KeySizes> gaining =
        all.sizes().stream()
            .filter(key -> nprobes.isPresent() || gains(Arrays.stream(key.rows()).sum(), probes))
            .toList();
    return gaining.isEmpty() || probes >= partitions.count()
        ? Optional.empty()
        : Optional.of(new Routing(partitions, all.metric(), probes, gaining));
  }

  /** Whether routing a query to some of a key's rows is quicker than comparing it with all. */
  private boolean gains(long rows, int probes) {
    double share = (double) probes / partitions.count();
    return partitions.count() + (double) PAIRS_PER_PROBE * probes + SLOWING * share * (double) rows
        < (double) rows;
  }

  private int probesNeeded(Routing routing, int[] routed, NearestLists nearest) {
    IntStream.Builder needs = IntStream.builder();
    routing.rank(
        sample.vectors(),
        routed,
        partitions.count(),
        (query, ranked) -> {
          SearchHit[] hits = nearest.drain(query);
          for (int i = 0;
              i < hits.length && (i < LEAST_CHECKED || hits[i].value() <= wanted.maxDistance());
              i++) {
            needs.add(1 + ArrayUtils.indexOf(ranked, (int) hits[i].rowId()));
          }
        });
    int[] sorted = needs.build().sorted().toArray();
    return sorted.length == 0
        ? partitions.count()
        : Math.max(1, sorted[(int) (sorted.length * RECALL)]);
  }

  /** Only the first keys of the sample are counted, among which the common ones are. */
  private long[][] noSizes(QueryBlock block) {
    int keys = Math.max(1, MOST_SIZES / partitions.count());
    return new long[Math.min(keys, block.keyNumbers().size())][partitions.count() + 1];
  }

  private Seen look(Split split, Wanted checked, boolean compares) {
    QueryBlock block = QueryBlock.of(sample, table.keys(), checked, null);
    long[][] sizes = noSizes(block);
    LongToIntFunction partitionOf = partitions.ofRowsIn(split.fragmentIds());
    BlockJoin.Placement counting =
        new BlockJoin.Placement() {
          @Override
          public int partition(int key, InternalRow row) {
            if (key < sizes.length) {
              sizes[key][(int) name(row) + 1]++;
            }
            // No query of the sample looks in a partition.
            return compares ? VectorPartitions.NONE : 0;
          }

          @Override
          public long name(InternalRow row) {
            return partitionOf.applyAsInt(TableRows.idOf(row));
          }
        };
    try (BlockJoin join = new BlockJoin(table, split, block, counting)) {
      while (join.step()) {}
    }
    return new Seen(block.nearest(), sizes);
  }
}
