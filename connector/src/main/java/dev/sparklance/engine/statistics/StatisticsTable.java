package dev.sparklance.engine.statistics;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sparklance.engine.CredentialHook;
import dev.sparklance.engine.Lookouts;
import dev.sparklance.engine.Native;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.file.LanceFragments;
import dev.sparklance.engine.workaround.FileModes;
import dev.sparklance.engine.workaround.SlicedBatches;
import dev.sparklance.engine.workaround.WrittenFiles;
import dev.sparklance.filter.Filter;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.filter.sql.LanceSql;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.FileStatistics;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.LargeVarBinaryVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.Fragment;
import org.lance.FragmentMetadata;
import org.lance.Transaction;
import org.lance.WriteParams;
import org.lance.cleanup.CleanupPolicy;
import org.lance.compaction.CompactionOptions;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;
import org.lance.operation.Append;
import org.lance.operation.Overwrite;

/**
 * The Lance table inside a table's folder that has a row of statistics for each data file. Rows are
 * only added, and dropped once their file is gone. A race can lose some, which costs speed and
 * never a result, so it is left to lance-core's own commits.
 */
public final class StatisticsTable {

  private static final String RECORD = "record the statistics of";
  private static final String CLEAN_UP = "clean up the statistics of";
  private static final String FILE = "file";
  private static final String ROWS = "rows";
  private static final String STATISTICS = "statistics";

  private static final TableSchema SCHEMA =
      new TableSchema(
              List.of(
                  Fields.of(FILE, ArrowType.Utf8.INSTANCE, false),
                  Fields.of(ROWS, new ArrowType.Int(Long.SIZE, true), false),
                  Fields.of(STATISTICS, ArrowType.LargeBinary.INSTANCE, false)),
              Map.of())
          .renumbered();

  /** Appends are merged after this many, and as many versions are kept for readers under way. */
  private static final int APPENDS_PER_MERGE = 32;

  private static final int ROWS_PER_FRAGMENT = 8192;

  /** This JVM's writers take turns, rather than race to create the table or to merge it. */
  private static final List<Object> TURNS = Stream.generate(Object::new).limit(64).toList();

  /** The statistics of a data file, by its name. */
  public record Entry(String file, FileStatistics statistics) implements Serializable {}

  private final TableRef owner;
  private final TableRef table;

  public StatisticsTable(TableRef owner) {
    this.owner = owner;
    table =
        new TableRef(
            owner.name(), owner.location().child(TableDirectory.STATISTICS), owner.storage());
  }

  public void append(List<Entry> entries) {
    change(
        RECORD,
        () -> {
          List<FragmentMetadata> files = write(entries);
          Dataset changed =
              Lookouts.visit(table, RECORD, stored -> append(stored, files))
                  .orElseGet(() -> create(files));
          try {
            if (changed.version() % APPENDS_PER_MERGE == 0) {
              merge(changed, APPENDS_PER_MERGE);
            }
            return changed.version();
          } finally {
            Lookouts.keep(table, changed);
          }
        });
  }

  /** The rows of each of its own files. Those that are {@code known} are not read again. */
  public Map<String, List<Entry>> read(Map<String, List<Entry>> known) {
    return Lookouts.visit(table, "read the statistics of", stored -> read(stored, known))
        .orElse(Map.of());
  }

  /** Drops the rows of the data files that are gone, and leaves no old version that holds them. */
  public void retain(Snapshot latest) {
    Set<String> inUse =
        latest.fragments().stream()
            .flatMap(fragment -> fragment.files().stream())
            .collect(Collectors.toSet());
    change(CLEAN_UP, () -> Lookouts.visit(table, CLEAN_UP, stored -> dropGone(stored, inUse)));
  }

  public void drop() {
    if (!table.location().isLocal() || Files.exists(table.location().localPath())) {
      change(
          CLEAN_UP,
          Executors.callable(() -> Dataset.drop(table.location().uri(), table.storageMap())));
    }
  }

  private List<Object> dropGone(Dataset stored, Set<String> inUse)
      throws IOException, IllegalAccessException {
    List<Object> gone =
        read(stored, Map.of()).values().stream()
            .flatMap(List::stream)
            .map(Entry::file)
            .filter(file -> !inUse.contains(file) && !TableDirectory.holds(owner, file))
            .<Object>map(UTF8String::fromString)
            .toList();
    FilterColumn file = new FilterColumn(0, List.of(FILE), DataTypes.StringType, false);
    for (List<Object> some : ListUtils.partition(gone, ROWS_PER_FRAGMENT)) {
      stored.delete(LanceSql.render(Filter.In.of(file, some, false), SCHEMA));
    }
    merge(stored, 0);
    return gone;
  }

  private static Dataset append(Dataset stored, List<FragmentMetadata> files) {
    try (Transaction append =
        new Transaction(stored.version(), Append.builder().fragments(files).build())) {
      return new CommitBuilder(stored).skipAutoCleanup(true).execute(append);
    }
  }

  private Dataset create(List<FragmentMetadata> files) {
    try (Transaction create =
        new Transaction(
            0, Overwrite.builder().schema(SCHEMA.withoutIds().arrow()).fragments(files).build())) {
      return new CredentialHook(table)
          .committer(table.location().uri())
          .storageFormat("v2_0")
          .skipAutoCleanup(true)
          .execute(create);
    }
  }

  private void change(String action, Callable<?> work) {
    synchronized (TURNS.get(Math.floorMod(table.location().hashCode(), TURNS.size()))) {
      table.call(action, work);
      FileModes.followUmask(table.location(), List.of("data", "_versions", "_transactions"));
    }
  }

  private static void merge(Dataset stored, int versionsKept) {
    stored.compact(
        CompactionOptions.builder()
            .withTargetRowsPerFragment(ROWS_PER_FRAGMENT)
            .withMaterializeDeletions(true)
            .withMaterializeDeletionsThreshold(0)
            .build());
    stored.cleanupWithPolicy(
        CleanupPolicy.builder()
            .withBeforeVersion(stored.version() - versionsKept)
            .withDeleteUnverified(false)
            .build());
  }

  private List<FragmentMetadata> write(List<Entry> entries) {
    try (VectorSchemaRoot rows = VectorSchemaRoot.create(SCHEMA.arrow(), Native.allocator())) {
      for (int row = 0; row < entries.size(); row++) {
        Entry entry = entries.get(row);
        ((VarCharVector) rows.getVector(FILE)).setSafe(row, entry.file().getBytes(UTF_8));
        ((BigIntVector) rows.getVector(ROWS)).setSafe(row, entry.statistics().rows());
        ((LargeVarBinaryVector) rows.getVector(STATISTICS))
            .setSafe(row, entry.statistics().message());
      }
      rows.setRowCount(entries.size());
      List<FragmentMetadata> files =
          new CredentialHook(table)
              .writer(new WriteParams.Builder().withDataStorageVersion("2.0"))
              .data(rows)
              .execute();
      files.forEach(file -> WrittenFiles.requireWhole(table, LanceFragments.ofWritten(file), 0));
      return files;
    }
  }

  private static Map<String, List<Entry>> read(Dataset stored, Map<String, List<Entry>> known)
      throws IOException, IllegalAccessException {
    Map<String, List<Entry>> parts = new LinkedHashMap<>();
    Map<Integer, List<Entry>> unread = new HashMap<>();
    for (Fragment fragment : stored.getFragments()) {
      String name = fragment.metadata().getFiles().get(0).getPath();
      parts.put(
          name,
          known.containsKey(name)
              ? known.get(name)
              : unread.computeIfAbsent(fragment.getId(), unused -> new ArrayList<>()));
    }
    if (unread.isEmpty()) {
      return parts;
    }
    ScanOptions options =
        new ScanOptions.Builder()
            .fragmentIds(List.copyOf(unread.keySet()))
            .withRowAddress(true)
            .build();
    Deque<AutoCloseable> open = new ArrayDeque<>();
    try {
      LanceScanner scanner = stored.newScan(options);
      open.push(scanner);
      ArrowReader reader = scanner.scanBatches();
      open.push(reader);
      while (SlicedBatches.loadNextBatch(reader, open::push)) {
        VectorSchemaRoot rows = reader.getVectorSchemaRoot();
        for (int row = 0; row < rows.getRowCount(); row++) {
          long address = ((UInt8Vector) rows.getVector(ColumnNames.ROW_ADDRESS)).get(row);
          Objects.requireNonNull(unread.get(DataFragment.idOf(address))).add(entry(rows, row));
        }
      }
    } finally {
      AutoCloseables.closeNoChecked(AutoCloseables.all(open));
    }
    return parts;
  }

  private static Entry entry(VectorSchemaRoot rows, int row) {
    return new Entry(
        new String(((VarCharVector) rows.getVector(FILE)).get(row), UTF_8),
        new FileStatistics(
            ((BigIntVector) rows.getVector(ROWS)).get(row),
            ((LargeVarBinaryVector) rows.getVector(STATISTICS)).get(row)));
  }
}
