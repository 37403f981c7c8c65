package dev.sparklance.search.join;

import dev.sparklance.engine.index.VectorPartitions;
import dev.sparklance.search.Wanted;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * The queries that a task holds at once, and what they have found.
 *
 * @param keyNumbers numbers their distinct keys from 0
 * @param groups the queries that look in each partition of each key
 * @param sizes for each key's number, its {@link Routing.KeySizes#rows}, or null if it is not
 *     routed
 */
record QueryBlock(
    VectorList vectors,
    Map<UnsafeRow, Integer> keyNumbers,
    Groups groups,
    List<long @Nullable []> sizes,
    NearestLists nearest) {
  static QueryBlock of(
      QueryBatch queries, JoinKeys keys, Wanted wanted, @Nullable Routing routing) {
    Map<UnsafeRow, long[]> known = keys.newMap();
    if (routing != null) {
      routing.sizes().forEach(each -> known.put(each.key(), each.rows()));
    }
    Map<UnsafeRow, Integer> numbers = keys.newMap();
    List<long @Nullable []> sizes = new ArrayList<>();
    Groups groups = new Groups();
    int[] keyOf = new int[queries.size()];
    for (int query = 0; query < keyOf.length; query++) {
      keyOf[query] =
          numbers.computeIfAbsent(
              queries.keys().get(query),
              key -> {
                sizes.add(known.get(key));
                return sizes.size() - 1;
              });
      groups.add(keyOf[query], VectorPartitions.NONE, query);
    }
    if (routing != null) {
      routing.route(
          queries.vectors(),
          IntStream.range(0, keyOf.length)
              .filter(query -> sizes.get(keyOf[query]) != null)
              .toArray(),
          query -> sizes.get(keyOf[query]),
          wanted.hasCount() ? wanted.k() : 0,
          (query, partitions) ->
              Arrays.stream(partitions).forEach(each -> groups.add(keyOf[query], each, query)));
    }
    groups.sort();
    return new QueryBlock(
        queries.vectors(), numbers, groups, sizes, new NearestLists(keyOf.length, wanted));
  }

  boolean isRouted(int key) {
    return sizes.get(key) != null;
  }
}
