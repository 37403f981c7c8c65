package dev.sparklance.write.column;

import dev.sparklance.option.FileFormat;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Refuses the one kind of page that lance-core 7 writes correctly and then reads wrongly, shifting
 * values or aborting the JVM: a list in full-zip layout, under a struct that has NULLs. For each
 * such struct, the reader takes one more of the list's NULL and empty markers for a value. We rule
 * out that layout for wide values, but Lance forces it on lists that are mostly without items.
 */
final class SparseListGuard {
  /** Lance switches layout above 32 bits of markers for each value. */
  private static final long DENSE_BITS_PER_VALUE = 31;

  /** Lance ends a page at 8 MiB. */
  private static final long SURELY_ONE_PAGE = 4 << 20;

  private final Target leaf;
  private final List<Layer> outward;
  private final int innermostList;
  private long valuesBefore;
  private long markersBefore;
  private double sparsestBatch;

  private SparseListGuard(Target leaf, List<Layer> outward, int innermostList) {
    this.leaf = leaf;
    this.outward = outward;
    this.innermostList = innermostList;
  }

  /** Nothing for a field that is in no list under a struct. */
  static Optional<SparseListGuard> of(Target leaf) {
    List<Layer> outward = new ArrayList<>(leaf.layers());
    Collections.reverse(outward);
    return IntStream.range(0, outward.size())
        .filter(i -> outward.get(i).isList)
        .boxed()
        .findFirst()
        .filter(list -> outward.stream().skip(list).anyMatch(layer -> !layer.isList))
        .map(list -> new SparseListGuard(leaf, outward, list));
  }

  void endBatch() {
    long values = outward.get(0).slots;
    sparsestBatch =
        Math.max(
            sparsestBatch,
            (markers() - markersBefore) / Math.max(0.5, (double) (values - valuesBefore)));
    valuesBefore = values;
    markersBefore = markers();
  }

  void endFile() {
    Layer values = outward.get(0);
    boolean onePage =
        values.bytes + values.slots * ColumnWriters.leastWidth(leaf.field()) < SURELY_ONE_PAGE;
    double markersPerValue = onePage ? (double) markers() / values.slots : sparsestBatch;
    boolean fullZip =
        markersPerValue * bitsPerMarker() > DENSE_BITS_PER_VALUE
            || leaf.batch().format == FileFormat.V2_1;
    if (values.slots > values.nullSlots && fullZip && misreadsAMarker()) {
      throw leaf.refusal(
          "NULL structs together with lists that are NULL or empty",
          "lance-core 7 would misread them, as few of these lists have items or the format is 2.1."
              + " Replace the NULL structs above it with structs of NULLs, for example with"
              + " coalesce, or store the column as VARIANT");
    }
    valuesBefore = 0;
    markersBefore = 0;
    sparsestBatch = 0;
  }

  private long markers() {
    return outward.get(0).slots + outward.stream().mapToLong(layer -> layer.hollowSlots).sum();
  }

  private int bitsPerMarker() {
    long lists = outward.stream().filter(layer -> layer.isList).count();
    long kinds =
        outward.stream()
            .mapToLong(layer -> (layer.hasAbsent ? 1 : 0) + (layer.hasEmpty ? 1 : 0))
            .sum();
    return 2 * Long.SIZE - Long.numberOfLeadingZeros(lists) - Long.numberOfLeadingZeros(kinds);
  }

  /** Markers are numbered from the innermost list outwards, and the first few are misread. */
  private boolean misreadsAMarker() {
    List<Layer> above = outward.subList(innermostList, outward.size());
    List<Boolean> used = new ArrayList<>();
    for (Layer layer : above) {
      if (layer.hasAbsent) {
        used.add(layer.hasOwnNull);
      }
      if (layer.hasEmpty) {
        used.add(true);
      }
    }
    return used.stream()
        .limit(above.stream().filter(layer -> !layer.isList && layer.hasAbsent).count())
        .anyMatch(isUsed -> isUsed);
  }
}
