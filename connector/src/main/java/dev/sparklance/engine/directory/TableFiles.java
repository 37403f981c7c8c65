package dev.sparklance.engine.directory;

import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The single files in a table's directory, by their paths within it. lance-core can neither list
 * nor delete those.
 */
public interface TableFiles extends Closeable {
  /** Nothing on an object store for which the job has no file system of Hadoop's. */
  static Optional<TableFiles> open(TableRef table) {
    return table.location().isLocal()
        ? Optional.of(new LocalFiles(table.location().localPath()))
        : StoreFiles.open(table).map(files -> files);
  }

  /** The files and folders that lie directly in a folder. */
  List<String> names(String folder) throws IOException;

  /** Every file, in any folder. */
  List<String> all() throws IOException;

  /** Deletes files, and leaves no folder that this empties. */
  void delete(List<String> files) throws IOException;

  /** Copies a file to the same path in another directory of the same storage. */
  void copy(String file, Location directory) throws IOException;

  /**
   * Deletes data files and folders of blobs, if they exist. A file that stays does not keep the
   * others.
   */
  void deleteData(List<String> names) throws IOException;

  /** A data file's name, and that of its blobs. */
  static Stream<String> withBlobFolder(String dataFile) {
    return Stream.of(dataFile, blobFolder(dataFile));
  }

  /** Blobs lie in a folder named after their data file. */
  static String blobFolder(String dataFile) {
    return dataFile.replaceFirst("\\.lance$", "");
  }
}
