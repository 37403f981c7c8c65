package dev.sparklance.engine.directory;

import dev.sparklance.engine.workaround.EncodedKeys;
import dev.sparklance.storage.HadoopStore;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.commons.collections4.ListUtils;
import org.apache.hadoop.fs.BulkDelete;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.RemoteIterators;
import org.lance.Dataset;
import org.slf4j.LoggerFactory;

/** A table's objects, through Hadoop's file system. */
public final class StoreFiles implements TableFiles {
  private final TableRef table;
  private final FileSystem store;

  private StoreFiles(TableRef table, FileSystem store) {
    this.table = table;
    this.store = store;
  }

  /**
   * A job that only uses Lance may have a file system that does not start, and goes on without it.
   */
  public static Optional<StoreFiles> open(TableRef table) {
    try {
      return HadoopStore.open(table).map(store -> new StoreFiles(table, store));
    } catch (IOException | RuntimeException | LinkageError e) {
      LoggerFactory.getLogger(StoreFiles.class)
          .warn(
              "Hadoop's file system for {} did not start",
              table.location(),
              table.storage().hiddenIn(e));
      return Optional.empty();
    }
  }

  @Override
  public List<String> names(String folder) throws IOException {
    try {
      return Arrays.stream(store.listStatus(path(table.location(), folder)))
          .map(entry -> entry.getPath().getName())
          .toList();
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  @Override
  public List<String> all() throws IOException {
    Path root = path(table.location(), "");
    int start = root.toUri().getPath().length() + 1;
    try {
      return RemoteIterators.toList(store.listFiles(root, true)).stream()
          .map(file -> file.getPath().toUri().getPath().substring(start))
          .toList();
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  @Override
  public void deleteData(List<String> names) throws IOException {
    Map<Boolean, List<String>> byKind =
        names.stream()
            .map(name -> "data/" + name)
            .collect(Collectors.partitioningBy(name -> name.endsWith(".lance")));
    try {
      delete(byKind.getOrDefault(true, List.of()));
    } finally {
      for (String folder : byKind.getOrDefault(false, List.of())) {
        Dataset.drop(table.location().child(folder).uri(), table.storageMap());
      }
    }
  }

  /** Unlike a plain delete, this leaves no marker for a folder that it empties. */
  @Override
  public void delete(List<String> files) throws IOException {
    List<Map.Entry<Path, String>> failures = new ArrayList<>();
    try (BulkDelete bulk = store.createBulkDelete(path(table.location(), ""))) {
      for (List<String> page : ListUtils.partition(files, bulk.pageSize())) {
        failures.addAll(
            bulk.bulkDelete(page.stream().map(file -> path(table.location(), file)).toList()));
      }
    }
    if (!failures.isEmpty()) {
      throw new IOException(
          "%s: %s".formatted(failures.get(0).getKey(), failures.get(0).getValue()));
    }
  }

  @Override
  public void copy(String file, Location directory) throws IOException {
    try (InputStream from = store.open(path(table.location(), file))) {
      FSDataOutputStream to = store.create(path(directory, file), true);
      // Closing it after a failure would store the part that has come.
      from.transferTo(to);
      to.close();
    }
  }

  @Override
  public void close() throws IOException {
    store.close();
  }

  private Path path(Location directory, String file) {
    return new Path(
        store.getUri().getScheme(),
        directory.authority(),
        EncodedKeys.encode(directory.path()) + "/" + file);
  }
}
