package dev.sparklance.engine.workaround;

import dev.sparklance.engine.Snapshot;
import java.util.Set;

/**
 * Zone maps and Bloom filters hold row addresses, which lance-core 7 mistakes for stable row ids.
 */
public final class AddressIndexes {
  private AddressIndexes() {}

  /** Whether Lance may be allowed to answer a filter from a version's scalar indexes. */
  public static boolean areSound(Snapshot snapshot) {
    return snapshot.capabilities().rowIdsAreAddresses()
        || snapshot.indexes().stream()
            .noneMatch(index -> Set.of("zonemap", "bloom_filter").contains(index.type()));
  }
}
