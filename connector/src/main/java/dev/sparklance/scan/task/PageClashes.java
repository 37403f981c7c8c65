package dev.sparklance.scan.task;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.format.Pages;
import dev.sparklance.engine.format.Pages.Page;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.option.FileFormat;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.Nesting;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Keeps apart the rows of two pages if only one has NULL structs above a list. In a batch of both,
 * lance-core miscounts the other page's structs. It then fails, or, where the errors of several
 * pages cancel out, gives the NULLs to the wrong structs.
 */
final class PageClashes {
  private final Snapshot snapshot;
  private final Set<Integer> fieldIds;
  private final Map<Integer, long[]> offsets = new HashMap<>();

  /** Of the columns at these paths. */
  PageClashes(Snapshot snapshot, List<List<String>> paths) {
    this.snapshot = snapshot;
    fieldIds =
        paths.stream()
            .filter(path -> mayClash(snapshot, path.get(0)))
            .flatMap(path -> snapshot.schema().find(path).stream())
            .flatMap(Fields::flatten)
            .map(Fields::id)
            .collect(Collectors.toSet());
  }

  boolean occurIn(List<Split.Slice> slices) {
    return !fieldIds.isEmpty()
        && slices.stream().anyMatch(slice -> offsetsIn(slice.fragment().id()).length > 0);
  }

  /** Cuts row ids into runs that take no rows from both sides of a clash. */
  List<long[]> separate(long[] rowIds) {
    if (fieldIds.isEmpty() || rowIds.length < 2) {
      return List.of(rowIds);
    }
    long[] addresses = Batches.addressesOf(snapshot, rowIds);
    List<long[]> runs = new ArrayList<>();
    Map<Integer, Integer> sides = new HashMap<>();
    int first = 0;
    for (int i = 0; i < addresses.length; i++) {
      int fragment = DataFragment.idOf(addresses[i]);
      long offset = addresses[i] - DataFragment.address(fragment, 0);
      // The number of clashes up to this row, whether or not one is at it.
      int side = Math.abs(Arrays.binarySearch(offsetsIn(fragment), offset) + 1);
      if (sides.getOrDefault(fragment, side) != side) {
        runs.add(Arrays.copyOfRange(rowIds, first, i));
        first = i;
        sides.clear();
      }
      sides.put(fragment, side);
    }
    runs.add(Arrays.copyOfRange(rowIds, first, rowIds.length));
    return runs;
  }

  /** The offsets of the pages that clash with the one before, in order. */
  private long[] offsetsIn(int fragmentId) {
    return offsets.computeIfAbsent(
        fragmentId,
        id ->
            Pages.of(snapshot, id, fieldIds).stream()
                .flatMap(
                    (List<Page> column) ->
                        IntStream.range(1, column.size())
                            .filter(
                                i -> column.get(i).nullStructs() != column.get(i - 1).nullStructs())
                            .mapToObj(column::get))
                .mapToLong(Page::from)
                .sorted()
                .distinct()
                .toArray());
  }

  private static boolean mayClash(Snapshot snapshot, String column) {
    return !snapshot.format().isBefore(FileFormat.V2_1)
        && snapshot.schema().find(List.of(column)).stream()
            .flatMap(Fields::flatten)
            .anyMatch(Nesting::isNullableStructAboveList);
  }
}
