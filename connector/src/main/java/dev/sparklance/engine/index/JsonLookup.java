package dev.sparklance.engine.index;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.scan.RowRefs;
import dev.sparklance.engine.workaround.StaleEntries;
import dev.sparklance.filter.Bounds;
import dev.sparklance.filter.Filter;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.filter.JsonPath;
import dev.sparklance.storage.Location;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.IndexSegment;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import org.lance.file.LanceFileReader;
import org.lance.util.Range;

/**
 * Finds rows through a JSON index that Spark built, by reading its pages. lance-core 7 would ask
 * the wrong one of several such indexes, and compares other text through an index than without one.
 */
public final class JsonLookup {
  /** More rows than this are found as soon by a scan as by a list of their addresses. */
  private static final int MOST_ROWS = 10_000;

  private static final int MOST_PAGES = 64;
  private static final int PAGE_ROWS = 4096;

  /** The least and the greatest key of each page, which are null if it starts or ends with NULL. */
  private record Pages(
      Location folder,
      List<@Nullable Object> least,
      List<@Nullable Object> greatest,
      boolean holdsText) {}

  private record Key(UUID segment) {}

  private JsonLookup() {}

  /** The index that can answer a part of a filter. */
  public static Optional<IndexEntry> indexFor(Snapshot snapshot, Filter part) {
    if (!(part instanceof Filter.OnJson test)) {
      return Optional.empty();
    }
    return IndexEntry.all(snapshot).stream()
        .filter(
            index ->
                index.column().equals(test.column().path())
                    && index.segments().size() == 1
                    && index.segments().get(0).type().equals(IndexDefinition.JSON_INDEX)
                    && StaleEntries.isOurs(index.segments().get(0))
                    && JsonPath.ofIndex(JsonKeys.pathOf(index.definition()))
                        .equals(Optional.of(test.path())))
        .findFirst();
  }

  /** A filter in which the parts that an index answers for these fragments list the rows. */
  public static Filter resolve(Snapshot snapshot, Filter filter, List<Integer> fragments) {
    return Filter.allOf(
        filter.conjuncts().stream()
            .map(
                part ->
                    indexFor(snapshot, part)
                        .filter(index -> index.fragmentIds().containsAll(fragments))
                        .flatMap(
                            index ->
                                snapshot.attempt(
                                    "read an index of",
                                    () -> find(index, (Filter.OnJson) part, Set.copyOf(fragments))))
                        .orElse(part))
            .toList());
  }

  private static Optional<Filter> find(IndexEntry index, Filter.OnJson test, Set<Integer> fragments)
      throws Exception {
    Snapshot snapshot = index.snapshot();
    IndexSegment segment = index.segments().get(0);
    Pages pages =
        snapshot.remember(
            new Key(segment.id()), "read an index of", unused -> pagesOf(snapshot, segment));
    Optional<Filter> onKeys = pages.holdsText() ? test.onText() : test.onNumbers();
    if (onKeys.isEmpty() || pages.greatest().stream().anyMatch(Boolean.class::isInstance)) {
      return Optional.empty();
    }
    int[] wanted =
        IntStream.range(0, pages.least().size())
            .filter(page -> mayHold(pages, page, onKeys.get()))
            .toArray();
    if (wanted.length > MOST_PAGES) {
      return Optional.empty();
    }
    long[] rowIds = rowIdsIn(snapshot, pages, wanted, onKeys.get());
    if (rowIds.length > MOST_ROWS) {
      return Optional.empty();
    }
    List<Object> addresses =
        Arrays.stream(rowIds.length == 0 ? rowIds : new RowRefs(rowIds, null).addressesIn(snapshot))
            .filter(address -> fragments.contains(DataFragment.idOf(address)))
            .<Object>mapToObj(address -> address)
            .toList();
    return Optional.of(
        addresses.isEmpty()
            ? Filter.none()
            : Filter.In.of(FilterColumn.ROW_ADDRESS, addresses, false));
  }

  private static boolean mayHold(Pages pages, int page, Filter onKeys) {
    Object greatest = pages.greatest().get(page);
    return greatest != null
        && onKeys.mayMatch(column -> new Bounds(pages.least().get(page), greatest, -1, -1, false));
  }

  private static long[] rowIdsIn(Snapshot snapshot, Pages pages, int[] wanted, Filter onKeys)
      throws Exception {
    LongStream.Builder found = LongStream.builder();
    if (wanted.length == 0) {
      return new long[0];
    }
    try (LanceFileReader file =
        Batches.openFile(snapshot.table(), pages.folder().child("page_data.lance"))) {
      long rows = file.numRows();
      List<Range> ranges =
          Arrays.stream(wanted)
              .mapToObj(
                  page -> Range.of(page * PAGE_ROWS, (int) Math.min(rows, (page + 1L) * PAGE_ROWS)))
              .collect(Collectors.toCollection(ArrayList::new));
      try (ArrowReader batches = file.readAll(null, ranges, PAGE_ROWS)) {
        while (batches.loadNextBatch()) {
          VectorSchemaRoot batch = batches.getVectorSchemaRoot();
          for (int row = 0; row < batch.getRowCount(); row++) {
            Object key = keyAt(batch.getVector(0), row);
            if (onKeys.test(column -> key)) {
              found.add(((UInt8Vector) batch.getVector(1)).get(row));
            }
          }
        }
      }
    }
    return found.build().sorted().toArray();
  }

  private static Pages pagesOf(Snapshot snapshot, IndexSegment segment) throws Exception {
    String name = "page_lookup.lance";
    Location folder =
        IndexFiles.find(snapshot, segment, name)
            .orElseThrow(() -> new NoSuchFileException(segment.id() + "/" + name));
    try (LanceFileReader file = Batches.openFile(snapshot.table(), folder.child(name));
        ArrowReader batches = file.readAll(null, null, PAGE_ROWS)) {
      VectorSchemaRoot batch = batches.getVectorSchemaRoot();
      Pages pages =
          new Pages(
              folder,
              new ArrayList<>(),
              new ArrayList<>(),
              batch.getVector("min") instanceof VarCharVector);
      while (batches.loadNextBatch()) {
        for (int row = 0; row < batch.getRowCount(); row++) {
          pages.least().add(keyAt(batch.getVector("min"), row));
          pages.greatest().add(keyAt(batch.getVector("max"), row));
        }
      }
      return pages;
    }
  }

  private static @Nullable Object keyAt(FieldVector keys, int row) {
    if (keys.isNull(row)) {
      return null;
    }
    return keys instanceof VarCharVector texts
        ? UTF8String.fromBytes(texts.get(row))
        : keys.getObject(row) instanceof Number number
            ? (Object) number.doubleValue()
            : keys.getObject(row);
  }
}
