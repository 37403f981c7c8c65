package dev.sparklance.benchmarks;

import java.util.EnumSet;
import java.util.Set;

/** How many times as fast Lance should be as the fastest of some peers. */
record Target(double ratio, Set<Format> peers) {

  static Target timesParquet(double ratio) {
    return new Target(ratio, Set.of(Format.PARQUET));
  }

  static Target timesIcebergAndDelta(double ratio) {
    return new Target(ratio, Set.of(Format.ICEBERG, Format.DELTA));
  }

  /** Every format can do what Parquet can, but Parquet cannot do all that the others can. */
  Set<Format> formats() {
    return peers.contains(Format.PARQUET)
        ? EnumSet.allOf(Format.class)
        : EnumSet.complementOf(EnumSet.of(Format.PARQUET));
  }
}
