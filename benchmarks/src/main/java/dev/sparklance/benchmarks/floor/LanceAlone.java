package dev.sparklance.benchmarks.floor;

import dev.sparklance.engine.Native;
import dev.sparklance.engine.Snapshot;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.BlobFile;
import org.lance.Dataset;
import org.lance.Fragment;
import org.lance.WriteParams;
import org.lance.file.LanceFileReader;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;
import org.lance.merge.MergeInsertParams;
import org.lance.schema.SqlExpressions;

/** Each kind of work as lance-core's own API does it, with no Spark. */
public final class LanceAlone {
  private LanceAlone() {}

  /** Decodes these columns of the rows that pass a filter. */
  public static Work scan(Snapshot table, List<String> columns, Optional<String> filter) {
    ScanOptions.Builder options = new ScanOptions.Builder().withRowId(columns.isEmpty());
    if (columns.size() < table.schema().fields().size()) {
      options.columns(new ArrayList<>(columns));
    }
    filter.ifPresent(options::filter);
    return () -> table.call("scan", dataset -> drain(dataset, options.build(), batch -> {}));
  }

  public static Work fetchBlobs(Snapshot table, String column, String filter) {
    ScanOptions options =
        new ScanOptions.Builder().columns(new ArrayList<>()).withRowId(true).filter(filter).build();
    return () ->
        table.call(
            "fetch blobs of",
            dataset -> {
              List<Long> ids = new ArrayList<>();
              drain(
                  dataset,
                  options,
                  batch ->
                      IntStream.range(0, batch.getRowCount())
                          .forEach(row -> ids.add(((UInt8Vector) batch.getVector(0)).get(row))));
              long bytes = 0;
              for (BlobFile blob : dataset.takeBlobs(ids, column)) {
                try (blob) {
                  bytes += blob.read().length;
                }
              }
              return bytes;
            });
  }

  /**
   * Writes a table's files again, with the same hints and as many at once. Their rows are read
   * first.
   */
  public static Work writeFiles(Path table, Path target) throws Exception {
    List<ArrowRows> files = new ArrayList<>();
    try (Dataset dataset = open(table)) {
      for (Fragment fragment : dataset.getFragments()) {
        Path file = table.resolve("data").resolve(fragment.metadata().getFiles().get(0).getPath());
        try (LanceFileReader hinted = LanceFileReader.open(file.toString(), Native.allocator())) {
          files.add(ArrowRows.of(fragment.newScan(), Optional.of(hinted.schema())));
        }
      }
    }
    return () -> files.parallelStream().forEach(rows -> writeFile(rows, target));
  }

  private static void writeFile(ArrowRows rows, Path target) {
    try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(Native.allocator())) {
      Data.exportArrayStream(Native.allocator(), rows, stream);
      WriteParams params =
          new WriteParams.Builder()
              .withDataStorageVersion("2.2")
              .withMaxRowsPerFile(Integer.MAX_VALUE)
              .build();
      Fragment.write().datasetUri(target.toString()).data(stream).writeParams(params).execute();
    }
  }

  public static Work writeBlobs(int count, int bytes, Path target) {
    return write(ArrowRows.ofBlobs(count, bytes), target, WriteParams.WriteMode.CREATE);
  }

  /** Appends another table's rows, as one commit each time. */
  public static Work append(Path rows, int times, Path target) throws Exception {
    List<Work> appends = new ArrayList<>();
    for (int i = 0; i < times; i++) {
      appends.add(write(load(rows), target, WriteParams.WriteMode.APPEND));
    }
    return () -> {
      for (Work append : appends) {
        append.run();
      }
    };
  }

  public static Work merge(Path changes, List<String> keys, Path target) throws Exception {
    ArrowRows rows = load(changes);
    MergeInsertParams clauses = new MergeInsertParams(new ArrayList<>(keys)).withMatchedUpdateAll();
    return () -> {
      try (Dataset table = open(target);
          ArrowArrayStream stream = ArrowArrayStream.allocateNew(Native.allocator())) {
        Data.exportArrayStream(Native.allocator(), rows, stream);
        table.mergeInsert(clauses, stream).dataset().close();
      }
    };
  }

  public static Work delete(String filter, Path target) {
    return change(target, table -> table.delete(filter));
  }

  public static Work addColumn(String name, String expression, Path target) {
    SqlExpressions column = new SqlExpressions.Builder().withExpression(name, expression).build();
    return change(target, table -> table.addColumns(column, Optional.empty()));
  }

  public static Work compact(Path target) {
    return change(target, Dataset::compact);
  }

  private static Work change(Path target, Consumer<Dataset> change) {
    return () -> {
      try (Dataset table = open(target)) {
        change.accept(table);
      }
    };
  }

  private static Work write(ArrowRows rows, Path target, WriteParams.WriteMode mode) {
    return () ->
        Dataset.write()
            .allocator(Native.allocator())
            .reader(rows)
            .uri(target.toString())
            .mode(mode)
            .dataStorageVersion("2.2")
            .execute()
            .close();
  }

  private static long drain(Dataset table, ScanOptions options, Consumer<VectorSchemaRoot> visitor)
      throws Exception {
    long rows = 0;
    try (LanceScanner scanner = table.newScan(options);
        ArrowReader reader = scanner.scanBatches()) {
      while (reader.loadNextBatch()) {
        rows += reader.getVectorSchemaRoot().getRowCount();
        visitor.accept(reader.getVectorSchemaRoot());
      }
    }
    return rows;
  }

  private static ArrowRows load(Path table) throws Exception {
    try (Dataset dataset = open(table)) {
      return ArrowRows.of(dataset.newScan(), Optional.empty());
    }
  }

  private static Dataset open(Path table) {
    return Dataset.open().allocator(Native.allocator()).uri(table.toString()).build();
  }
}
