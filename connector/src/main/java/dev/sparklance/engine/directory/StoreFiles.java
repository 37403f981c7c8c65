package dev.sparklance.engine.directory;

import dev.sparklance.engine.workaround.EncodedKeys;
import dev.sparklance.storage.HadoopStore;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

  /** Every object of the table. */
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
  public void deleteData(String name) throws IOException {
    delete(List.of("data/" + name));
    Dataset.drop(
        table.location().child("data/" + TableFiles.blobFolder(name)).uri(), table.storageMap());
  }

  /** Unlike a plain delete, this leaves no marker for a folder that it empties. */
  public void delete(List<String> files) throws IOException {
    try (BulkDelete bulk = store.createBulkDelete(path(table.location(), ""))) {
      for (List<String> page : ListUtils.partition(files, bulk.pageSize())) {
        for (Map.Entry<Path, String> failure :
            bulk.bulkDelete(page.stream().map(file -> path(table.location(), file)).toList())) {
          throw new IOException("%s: %s".formatted(failure.getKey(), failure.getValue()));
        }
      }
    }
  }

  /** Copies a file to another directory of the same store. */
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
