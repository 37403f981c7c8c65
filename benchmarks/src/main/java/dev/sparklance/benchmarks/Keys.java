package dev.sparklance.benchmarks;

import static java.util.stream.Collectors.joining;

import io.trino.tpch.OrderGenerator;
import io.trino.tpch.PartGenerator;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** Random keys that the sources hold, as SQL lists. Each round has its own. */
final class Keys {
  private Keys() {}

  static String vectors(int count, int round) {
    return list(distinct(count, Generators.VECTOR_COUNT, round));
  }

  static String blobs(int count, int round) {
    return list(distinct(count, Generators.BLOB_COUNT, round));
  }

  static String customer(int round) {
    return list(distinct(1, Generators.CUSTOMER_COUNT, round));
  }

  static String part(int round) {
    return list(
        distinct(1, (long) (PartGenerator.SCALE_BASE * Source.LINEITEM_SCALE), round)
            .map(i -> i + 1));
  }

  static String orders(int count, int round) {
    long orders = (long) (OrderGenerator.SCALE_BASE * Source.LINEITEM_SCALE);
    // TPC-H numbers orders from 1, and uses the first 8 of every 32 keys.
    return list(distinct(count, orders, round).map(i -> i + 1).map(i -> i / 8 * 32 + i % 8));
  }

  private static LongStream distinct(int count, long bound, int round) {
    return new SplittableRandom(round).longs(0, bound).distinct().limit(count);
  }

  private static String list(LongStream keys) {
    return keys.mapToObj(Long::toString).collect(joining(", "));
  }
}
