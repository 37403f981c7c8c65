package dev.sparklance.engine.workaround;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.format.Pages;
import dev.sparklance.engine.format.Pages.Page;
import dev.sparklance.engine.scan.RowRefs;
import dev.sparklance.option.FileFormat;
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
import java.util.stream.Stream;

/**
 * Keeps apart the rows of two pages if only one has NULL structs above a list. In a batch of both,
 * lance-core miscounts the other page's structs. It then fails, or, where the errors of several
 * pages cancel out, gives the NULLs to the wrong structs.
 */
public final class PageClashes {
  private final Snapshot snapshot;
  private final Set<Integer> fieldIds;
  private final Map<Integer, long[]> offsets = new HashMap<>();

  /** Of the columns at these paths. */
  public PageClashes(Snapshot snapshot, List<List<String>> paths) {
    this.snapshot = snapshot;
    fieldIds =
        paths.stream()
            .filter(path -> mayClash(snapshot, path.get(0)))
            .flatMap(path -> snapshot.schema().find(path).stream())
            .flatMap(Fields::flatten)
            .map(Fields::id)
            .collect(Collectors.toSet());
  }

  public boolean occurIn(Stream<Integer> fragmentIds) {
    return !fieldIds.isEmpty() && fragmentIds.anyMatch(id -> offsetsIn(id).length > 0);
  }

  /**
   * Whether a read failed only for taking rows from two pages in one batch. lance-core 7 then also
   * fails to decode some lists of lists, and to merge dictionaries with narrow keys. In format 2.0
   * it fails if a batch ends with a list whose items lie in two pages.
   */
  public static boolean explain(Exception failure) {
    return String.valueOf(failure.getMessage())
        .matches(
            "(?s).*(exceeds length of values|Incorrect number of nulls|Dictionary key bigger|never"
                + " awaited).*");
  }

  /** Cuts rows into runs that take no rows from both sides of a clash. */
  public List<RowRefs> separate(RowRefs rows) {
    if (fieldIds.isEmpty() || rows.size() < 2) {
      return List.of(rows);
    }
    long[] addresses = rows.addressesIn(snapshot);
    List<RowRefs> runs = new ArrayList<>();
    Map<Integer, Integer> sides = new HashMap<>();
    int first = 0;
    for (int i = 0; i < addresses.length; i++) {
      int fragment = DataFragment.idOf(addresses[i]);
      long offset = addresses[i] - DataFragment.address(fragment, 0);
      // The number of clashes up to this row, whether or not one is at it.
      int side = Math.abs(Arrays.binarySearch(offsetsIn(fragment), offset) + 1);
      if (sides.getOrDefault(fragment, side) != side) {
        runs.add(rows.slice(first, i));
        first = i;
        sides.clear();
      }
      sides.put(fragment, side);
    }
    runs.add(rows.slice(first, rows.size()));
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
