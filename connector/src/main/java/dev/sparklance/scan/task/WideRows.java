package dev.sparklance.scan.task;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.format.Pages;
import dev.sparklance.engine.format.Pages.Page;
import dev.sparklance.engine.scan.RowRefs;
import dev.sparklance.error.LanceException;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.plan.FragmentSlice;
import dev.sparklance.scan.plan.ScanRange;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.Widths;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Bounds a read's memory where some rows are far wider than those that were sampled. */
final class WideRows {

  private final ReadSpec spec;
  private final Snapshot snapshot;
  private final Set<Integer> fieldIds;

  /** Of the columns at these paths. */
  WideRows(ReadSpec spec, List<List<String>> paths) {
    this.spec = spec;
    snapshot = spec.snapshot();
    fieldIds =
        !snapshot.capabilities().canReadParts()
                || spec.options().find(Settings.BATCH_SIZE).isPresent()
            ? Set.of()
            : paths.stream()
                .filter(path -> !spec.shortValues().containsKey(path))
                .flatMap(path -> snapshot.schema().find(path).stream())
                .filter(field -> Widths.fixed(field).isEmpty() && !Fields.isBlob(field))
                .flatMap(Fields::flatten)
                .map(Fields::id)
                .collect(Collectors.toSet());
  }

  /** The most rows, up to {@code wanted}, for the batches of a scan of these slices. */
  int batchRows(List<FragmentSlice> slices, int wanted) {
    int rows = wanted;
    for (FragmentSlice slice : inspected(slices)) {
      FragmentBytes bytes = new FragmentBytes(pages(slice.fragment().id()));
      if (bytes.batchRows(0, slice.fragment().storedRows(), rows) < rows) {
        FragmentSlice offsets = slice.stored(snapshot);
        rows = bytes.batchRows(offsets.from(), offsets.to(), rows);
      }
    }
    return rows;
  }

  /** About the bytes that these whole fragments have in the columns. */
  long bytes(List<FragmentSlice> slices) {
    return inspected(slices).stream()
        .flatMap(slice -> pages(slice.fragment().id()).stream())
        .mapToLong(Page::bytes)
        .sum();
  }

  /** Cuts slices into scans, so that their wide rows do not make all batches small. */
  List<ScanRange> scans(List<FragmentSlice> slices, int batchRows) {
    Set<FragmentSlice> inspected = new HashSet<>(inspected(slices));
    List<ScanRange> scans = new ArrayList<>();
    List<FragmentSlice> even = new ArrayList<>();
    double gathered = 0;
    for (FragmentSlice slice : slices) {
      FragmentBytes bytes =
          new FragmentBytes(inspected.contains(slice) ? pages(slice.fragment().id()) : List.of());
      double gathers = spec.isSelective() ? bytes.in(slice.stored(snapshot)) : 0;
      boolean cut =
          gathers > 2 * CostModel.MOST_GATHERED_BYTES
              || bytes.batchRows(0, slice.fragment().storedRows(), batchRows) < batchRows;
      if (!even.isEmpty() && (cut || gathered + gathers > 2 * CostModel.MOST_GATHERED_BYTES)) {
        scans.addAll(ScanRange.of(even));
        even = new ArrayList<>();
        gathered = 0;
      }
      if (cut) {
        cut(slice, bytes, batchRows).forEach(part -> scans.addAll(ScanRange.of(List.of(part))));
      } else {
        even.add(slice);
        gathered += gathers;
      }
    }
    scans.addAll(ScanRange.of(even));
    return scans;
  }

  /** Cuts rows into runs of at most {@code batchRows} that are safe to fetch at once. */
  List<RowRefs> fetches(RowRefs wanted, int batchRows) {
    Map<Integer, List<List<Page>>> pages = new HashMap<>();
    long[] addresses = wanted.ids();
    if (!fieldIds.isEmpty() && Math.min(wanted.size(), batchRows) > CostModel.UNINSPECTED_ROWS) {
      addresses = wanted.addressesIn(snapshot);
      limited(Arrays.stream(addresses).mapToObj(DataFragment::idOf).distinct())
          .forEach(id -> pages.put(id, columnPages(id)));
    }
    List<RowRefs> runs = new ArrayList<>();
    Set<Page> touched = Collections.newSetFromMap(new IdentityHashMap<>());
    long bytes = 0;
    long mostRows = batchRows;
    int first = 0;
    for (int i = 0; i < wanted.size(); i++) {
      // An id that no row has gets no address, and fails the fetch.
      long address = i < addresses.length ? addresses[i] : 0;
      for (List<Page> column : pages.getOrDefault(DataFragment.idOf(address), List.of())) {
        Page page = holding(column, (int) address);
        bytes += page.uneven() && touched.add(page) ? page.bytes() : 0;
        mostRows = Math.min(mostRows, FragmentBytes.reservableRows(page));
      }
      int rows = i + 1 - first;
      if (rows >= mostRows
          || i + 1 == wanted.size()
          || (bytes > CostModel.MOST_GATHERED_BYTES && rows >= CostModel.UNINSPECTED_ROWS)) {
        runs.add(wanted.slice(first, i + 1));
        first = i + 1;
        touched.clear();
        bytes = 0;
        mostRows = batchRows;
      }
    }
    return runs;
  }

  private static Page holding(List<Page> column, int offset) {
    int found =
        Collections.binarySearch(
            column, new Page(offset, offset, 0, false, 0, 0), Comparator.comparingLong(Page::from));
    return column.get(found < 0 ? -found - 2 : found);
  }

  private List<FragmentSlice> cut(FragmentSlice slice, FragmentBytes bytes, int batchRows) {
    List<FragmentSlice> parts = new ArrayList<>();
    FragmentSlice offsets = slice.stored(snapshot);
    long from = offsets.from();
    for (long end : bytes.cut(from, offsets.to(), batchRows, CostModel.MOST_GATHERED_BYTES)) {
      FragmentSlice part = offsets.between(from, end);
      parts.add(spec.isSelective() ? part : part.live(snapshot));
      from = end;
    }
    parts.removeIf(part -> part.rows() == 0);
    return parts;
  }

  private List<FragmentSlice> inspected(List<FragmentSlice> slices) {
    return fieldIds.isEmpty()
        ? List.of()
        : limited(
                slices.stream()
                    .filter(
                        slice ->
                            slice.rows() > CostModel.UNINSPECTED_ROWS
                                && slice.fragment().knowsDeletions(snapshot))
                    .sorted(
                        Comparator.comparingLong(
                            slice -> -slice.fragment().bytesPerRow() * slice.rows())))
            .toList();
  }

  private <T> Stream<T> limited(Stream<T> fragments) {
    return snapshot.table().location().isLocal()
        ? fragments
        : fragments.limit(CostModel.MOST_REMOTE_FOOTERS);
  }

  private List<Page> pages(int fragmentId) {
    return columnPages(fragmentId).stream().flatMap(List::stream).toList();
  }

  private List<List<Page>> columnPages(int fragmentId) {
    try {
      return Pages.of(snapshot, fragmentId, fieldIds);
    } catch (LanceException e) {
      // The scan that follows says better what is wrong with the file.
      LoggerFactory.getLogger(WideRows.class).debug("Cannot read a footer of {}", snapshot, e);
      return List.of();
    }
  }
}
