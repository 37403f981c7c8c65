package dev.sparklance.search;

import dev.sparklance.option.Options;
import dev.sparklance.option.SearchSettings;
import java.io.Serializable;

/**
 * The rows that a query wants: its {@code k} nearest, among those within a distance.
 *
 * @param maxDistance is infinite if there is no such limit
 */
public record Wanted(int k, float maxDistance) implements Serializable {
  private static final int ALL = Integer.MAX_VALUE;

  public static Wanted nearest(int k) {
    return new Wanted(k, Float.POSITIVE_INFINITY);
  }

  /** With {@code max_distance}, {@code k} has no default. */
  public static Wanted of(Options options) {
    return options
        .given(SearchSettings.MAX_DISTANCE)
        .map(most -> new Wanted(options.given(SearchSettings.K).orElse(ALL), most))
        .orElseGet(() -> nearest(options.get(SearchSettings.K)));
  }

  public boolean hasCount() {
    return k < ALL;
  }

  public boolean hasDistance() {
    return maxDistance < Float.POSITIVE_INFINITY;
  }

  /** The same, in a table of this many rows, which bounds the memory for {@code k}. */
  public Wanted within(long rows) {
    return hasCount() ? withCount((int) Math.max(1, Math.min(k, rows))) : this;
  }

  Wanted withCount(int other) {
    return new Wanted(other, maxDistance);
  }

  @Override
  public String toString() {
    return "K: %s%s"
        .formatted(hasCount() ? k : "all", hasDistance() ? ", MaxDistance: " + maxDistance : "");
  }
}
