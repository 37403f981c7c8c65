package dev.sparklance.engine.scan;

import dev.sparklance.engine.Datasets;
import dev.sparklance.engine.Native;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.JsonLookup;
import dev.sparklance.engine.workaround.AddressIndexes;
import dev.sparklance.engine.workaround.ScanView;
import dev.sparklance.engine.workaround.SlicedBatches;
import dev.sparklance.engine.workaround.StaleEntries;
import dev.sparklance.filter.Filter;
import dev.sparklance.filter.sql.LanceSql;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.ColumnNames;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.PrimitiveIterator;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.file.LanceFileReader;
import org.lance.ipc.ColumnOrdering;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/** Arrow batches from Lance. One thread reads and closes them: a racing close aborts the JVM. */
public final class Batches implements AutoCloseable {
  private static final int READ_AHEAD = 4;
  private static final int PROBE_BATCH_ROWS = 8192;
  private static final int MANY_FIELDS = 200;

  private final Snapshot snapshot;
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final ArrowReader reader;
  private final Map<String, FieldVector> vectors = new HashMap<>();
  private final Deque<AutoCloseable> resourcesOfBatch = new ArrayDeque<>();
  private int rows;
  private long rowsLeft = Long.MAX_VALUE;

  /** The ids of the rows to come, if Lance would show their addresses instead. */
  private PrimitiveIterator.@Nullable OfLong stableIds;

  /** Opens the reader, and hands what else it opens to {@code owner}. */
  public interface Source {
    ArrowReader open(Datasets.Lease version, Consumer<AutoCloseable> owner) throws IOException;
  }

  public Batches(Snapshot snapshot, Source source) {
    this.snapshot = snapshot;
    // Reading the schema first refuses the tables on which any scan aborts the JVM.
    snapshot.schema();
    Datasets.Lease lease = Datasets.lease(snapshot);
    resources.push(lease);
    try {
      reader =
          snapshot.attempt(
              "scan",
              () -> {
                ArrowReader opened = source.open(lease, resources::push);
                resources.push(opened);
                opened
                    .getVectorSchemaRoot()
                    .getFieldVectors()
                    .forEach(vector -> vectors.put(vector.getName(), vector));
                return opened;
              });
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  public static Batches scan(Snapshot snapshot, ScanRequest request) {
    // lance-core applies a limit before a filter that only lists addresses or ids, and before the
    // part of a filter that an index does not answer.
    boolean limitedHere = request.order().isEmpty() && !request.filter().keepsAll();
    ScanOptions options =
        options(snapshot, limitedHere ? request.limitedTo(OptionalLong.empty()) : request).build();
    Batches batches =
        new Batches(
            snapshot,
            (version, owner) ->
                scan(ScanView.of(snapshot, request).open(snapshot, version), options, owner));
    batches.rowsLeft = request.limit().orElse(Long.MAX_VALUE);
    return batches;
  }

  /** Whether any live row of these fragments passes a filter. */
  public static boolean anyMatch(Snapshot snapshot, List<Integer> fragments, Filter filter) {
    ScanRequest request =
        ScanRequest.of(
                List.of(List.of(ColumnNames.ROW_ID)), Optional.of(fragments), PROBE_BATCH_ROWS)
            .where(filter, false);
    try (Batches batches = scan(snapshot, request)) {
      while (batches.next()) {
        if (batches.rows() > 0) {
          return true;
        }
      }
    }
    return false;
  }

  /** The groups of a scan that has no order, offset or limit. The first batch does all the work. */
  public static Batches aggregate(Snapshot snapshot, ScanRequest request, Substrait.Plan plan) {
    return new Batches(
        snapshot, scanning(options(snapshot, request).substraitAggregate(plan.toBuffer()).build()));
  }

  /** The rows with these ids, in this order. A struct comes back as a struct, however pruned. */
  public static Batches take(Snapshot snapshot, List<Long> rowIds, List<List<String>> columns) {
    return new Batches(
        snapshot, (version, owner) -> version.dataset().takeRows(rowIds, names(columns)));
  }

  /** The same, by their addresses if that is quicker. */
  public static Batches take(Snapshot snapshot, RowRefs rows, List<List<String>> columns) {
    long[] addresses = rows.quickerAddresses(snapshot).orElse(null);
    if (addresses == null) {
      return take(snapshot, Arrays.stream(rows.ids()).boxed().toList(), columns);
    }
    Batches batches =
        new Batches(
            snapshot,
            (version, owner) ->
                new ScanView(false, true, false)
                    .open(snapshot, version)
                    .takeRows(Arrays.stream(addresses).boxed().toList(), names(columns)));
    batches.stableIds =
        columns.contains(List.of(ColumnNames.ROW_ID)) ? Arrays.stream(rows.ids()).iterator() : null;
    return batches;
  }

  /** The addresses of the rows with these ids. */
  static long[] addressesOf(Snapshot snapshot, long[] rowIds) {
    if (snapshot.capabilities().rowIdsAreAddresses()) {
      return rowIds;
    }
    List<String> column = List.of(ColumnNames.ROW_ADDRESS);
    LongStream.Builder addresses = LongStream.builder();
    try (Batches rows = take(snapshot, Arrays.stream(rowIds).boxed().toList(), List.of(column))) {
      while (rows.next()) {
        IntStream.range(0, rows.rows())
            .forEach(row -> addresses.add(((UInt8Vector) rows.vector(column)).get(row)));
      }
    }
    return addresses.build().toArray();
  }

  /** The rows at these positions among a version's live rows. */
  public static Batches takeAt(
      Snapshot snapshot, List<Long> positions, List<List<String>> columns) {
    return new Batches(
        snapshot, (version, owner) -> version.dataset().take(positions, names(columns)));
  }

  /** All rows of one of Lance's files, by its path in the table. No version need name it. */
  public static Batches ofFile(Snapshot snapshot, String path, int batchRows) {
    return new Batches(
        snapshot,
        (version, owner) -> {
          LanceFileReader file =
              openFile(snapshot.table(), snapshot.table().location().child(path));
          owner.accept(file);
          return file.readAll(null, null, batchRows);
        });
  }

  public static LanceFileReader openFile(TableRef table, Location file) throws IOException {
    return LanceFileReader.open(file.uri(), table.storageMap(), Native.allocator());
  }

  static Source scanning(ScanOptions options) {
    return (version, owner) -> scan(version.dataset(), options, owner);
  }

  private static ArrowReader scan(
      Dataset dataset, ScanOptions options, Consumer<AutoCloseable> owner) {
    LanceScanner scanner = dataset.newScan(options);
    owner.accept(scanner);
    return scanner.scanBatches();
  }

  private static List<String> names(List<List<String>> columns) {
    return columns.stream().map(ScanRequest::projected).toList();
  }

  public static ScanOptions.Builder options(Snapshot snapshot, ScanRequest request) {
    List<String> names = new ArrayList<>(names(request.columns()));
    ScanOptions.Builder options =
        new ScanOptions.Builder()
            .withRowId(names.remove(ColumnNames.ROW_ID))
            .withRowAddress(names.remove(ColumnNames.ROW_ADDRESS))
            .batchSize(request.tuning().batchRows())
            .batchReadahead(READ_AHEAD);
    // A column that cannot be named comes only with all the others.
    boolean nameable =
        request.columns().stream().allMatch(path -> ColumnNames.isAddressable(path.get(0)));
    if (nameable && !namesEveryColumn(snapshot, request.columns())) {
      options.columns(names);
    }
    request.fragments().ifPresent(options::fragmentIds);
    if (!request.filter().keepsAll()) {
      Filter filter =
          request
              .fragments()
              .filter(unused -> request.tuning().useIndex())
              .map(fragments -> JsonLookup.resolve(snapshot, request.filter(), fragments))
              .orElse(request.filter());
      options
          .filter(LanceSql.render(filter, snapshot.schema()))
          .useScalarIndex(
              request.tuning().useIndex()
                  && AddressIndexes.areSound(snapshot)
                  && !StaleEntries.mayAnswer(snapshot, request.filter()));
    }
    if (request.limit().isPresent()) {
      if (request.limit().getAsLong() == 0) {
        // With a filter, lance-core takes a limit of 0 for none.
        options.fragmentIds(List.of());
      }
      options.limit(request.limit().getAsLong());
    }
    if (request.offset() > 0) {
      options.offset(request.offset());
    }
    if (!request.order().isEmpty()) {
      options.setColumnOrderings(request.order().stream().map(Batches::ordering).toList());
    }
    return options;
  }

  /**
   * Whether a scan would take long to start. lance-core checks the whole schema, in quadratic time,
   * for each column that a scan names: 30 ms each among 1,000. A fetch does so once.
   */
  public static boolean isSlowToName(Snapshot snapshot, List<List<String>> columns) {
    return snapshot.schema().flatten().skip(MANY_FIELDS).findAny().isPresent()
        && !namesEveryColumn(snapshot, columns);
  }

  /** Whether a scan wants every column. It is then given no names, which spares the checks. */
  private static boolean namesEveryColumn(Snapshot snapshot, List<List<String>> columns) {
    Set<List<String>> all =
        snapshot.schema().fields().stream()
            .map(field -> List.of(field.getName()))
            .collect(Collectors.toSet());
    Set<List<String>> named = new HashSet<>(columns);
    named.removeAll(Set.of(List.of(ColumnNames.ROW_ID), List.of(ColumnNames.ROW_ADDRESS)));
    return named.equals(all);
  }

  /** Moves to the next batch, which frees the last. */
  public boolean next() {
    closeAll(resourcesOfBatch);
    return snapshot.attempt(
        "read",
        () -> {
          boolean more =
              rowsLeft > 0 && SlicedBatches.loadNextBatch(reader, resourcesOfBatch::push);
          rows = more ? (int) Math.min(rowsLeft, reader.getVectorSchemaRoot().getRowCount()) : 0;
          rowsLeft -= rows;
          if (stableIds != null) {
            showIds(stableIds);
          }
          return more;
        });
  }

  public int rows() {
    return rows;
  }

  public FieldVector vector(List<String> path) {
    FieldVector vector = vectors.get(ScanRequest.projected(path));
    if (vector == null) {
      throw new IllegalStateException(
          "Lance returned %s, without %s".formatted(vectors.keySet(), path));
    }
    return vector;
  }

  /** The ids of this batch's rows, if they were asked for. */
  public List<Long> rowIds() {
    UInt8Vector ids = (UInt8Vector) vector(List.of(ColumnNames.ROW_ID));
    return IntStream.range(0, rows).mapToObj(ids::get).toList();
  }

  public DictionaryProvider dictionaries() {
    return reader;
  }

  /** Has something that was opened for the current batch closed with it. */
  public <T extends AutoCloseable> T closeWithBatch(T resource) {
    resourcesOfBatch.push(resource);
    return resource;
  }

  @Override
  public void close() {
    try {
      closeAll(resourcesOfBatch);
    } finally {
      closeAll(resources);
    }
  }

  private void showIds(PrimitiveIterator.OfLong ids) {
    UInt8Vector vector = closeWithBatch(new UInt8Vector(ColumnNames.ROW_ID, Native.allocator()));
    IntStream.range(0, rows).forEach(row -> vector.setSafe(row, ids.nextLong()));
    vector.setValueCount(rows);
    vectors.put(ColumnNames.ROW_ID, vector);
  }

  private static void closeAll(Deque<AutoCloseable> open) {
    List<AutoCloseable> closing = List.copyOf(open);
    open.clear();
    AutoCloseables.closeNoChecked(AutoCloseables.all(closing));
  }

  private static ColumnOrdering ordering(ScanRequest.Ordering order) {
    ColumnOrdering.Builder builder = new ColumnOrdering.Builder();
    builder.setColumnName(order.column());
    builder.setAscending(order.ascending());
    builder.setNullFirst(order.nullsFirst());
    return builder.build();
  }
}
