package dev.sparklance.engine.directory;

import dev.sparklance.storage.TableRef;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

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

  /** Deletes a data file, and the blobs that belong to it. */
  void deleteData(String name) throws IOException;

  /** Blobs lie in a folder named after their data file. */
  static String blobFolder(String dataFile) {
    return dataFile.replaceFirst("\\.lance$", "");
  }
}
