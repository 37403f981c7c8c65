package dev.sparklance.engine.scan;

import dev.sparklance.engine.Snapshot;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Some live rows of a version, to be fetched in this order.
 *
 * @param addresses theirs, if a scan has shown them
 */
public record RowRefs(long[] ids, long @Nullable [] addresses) {

  /** So few stable ids are looked up sooner than a version is opened a second time. */
  private static final int FEW = 32;

  public static RowRefs of(List<Long> ids) {
    return new RowRefs(ids.stream().mapToLong(Long::longValue).toArray(), null);
  }

  /** The rows at these addresses, for a fetch that does not ask for their ids. */
  public static RowRefs at(long[] addresses) {
    return new RowRefs(addresses, addresses);
  }

  public int size() {
    return ids.length;
  }

  public RowRefs slice(int from, int to) {
    return new RowRefs(
        Arrays.copyOfRange(ids, from, to),
        addresses == null ? null : Arrays.copyOfRange(addresses, from, to));
  }

  /** An id that no row has gets none. */
  public long[] addressesIn(Snapshot snapshot) {
    return addresses == null ? Batches.addressesOf(snapshot, ids) : addresses;
  }

  /** lance-core can go through a whole fragment to find one stable id, if rows have left it. */
  Optional<long[]> quickerAddresses(Snapshot snapshot) {
    return Optional.ofNullable(addresses)
        .filter(known -> size() > FEW || Arrays.equals(ids, known))
        .filter(unused -> snapshot.capabilities().keepsRowIds());
  }
}
