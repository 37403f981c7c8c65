package dev.sparklance.benchmarks;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** How many times as fast Lance should be as the fastest of some peers. */
record Target(double ratio, Set<Format> peers) {
  private static final double GOAL = 2;
  private static final double NEAR_FLOOR = 1.2;

  /** The goal of every row that Parquet can do. */
  static final Target TWICE_ALL =
      new Target(GOAL, Set.of(Format.PARQUET, Format.ICEBERG, Format.DELTA));

  /** Lance's speed as a multiple of a peer's, and what that comes to. */
  record Verdict(double speed, Format peer, String result) {}

  static Target timesAll(double ratio) {
    return new Target(ratio, TWICE_ALL.peers());
  }

  static Target timesParquet(double ratio) {
    return new Target(ratio, Set.of(Format.PARQUET));
  }

  static Target timesIcebergAndDelta(double ratio) {
    return new Target(ratio, Set.of(Format.ICEBERG, Format.DELTA));
  }

  /** Storage matters in every row on S3, so none has less than the goal there. */
  Target onS3() {
    return new Target(Math.max(GOAL, ratio), peers);
  }

  /** Nothing, unless Lance and a peer ran. */
  Optional<Verdict> judge(Map<Contender, Measurement> results) {
    Map<Contender, Double> millis = new HashMap<>();
    results.forEach((contender, result) -> millis.put(contender, result.medianMillis()));
    Double lance = millis.get(Format.LANCE);
    Optional<Format> fastest =
        peers.stream().filter(millis::containsKey).min(Comparator.comparing(millis::get));
    if (lance == null || fastest.isEmpty()) {
      return Optional.empty();
    }
    double peer = Objects.requireNonNull(millis.get(fastest.get()));
    // What the connector beats, by another way to do the work, is no floor.
    double floor =
        Stream.of(Floors.Kind.values())
            .mapToDouble(kind -> millis.getOrDefault(kind, 0.0))
            .filter(each -> each <= lance)
            .max()
            .orElse(0);
    String result = "missed";
    if (peer / lance >= ratio) {
      // A peer that was left out might have been the faster one.
      result = millis.keySet().containsAll(peers) ? "met" : MarkdownTable.NONE;
    } else if ((ratio == GOAL || peers.equals(TWICE_ALL.peers()))
        && lance <= peer
        && peer / ratio < floor
        && lance <= NEAR_FLOOR * floor) {
      result = "near the floor";
    }
    return Optional.of(new Verdict(peer / lance, fastest.get(), result));
  }

  @Override
  public String toString() {
    return MarkdownTable.target(ratio)
        + (peers.size() == 1 ? " " + peers.iterator().next().title() : "");
  }
}
