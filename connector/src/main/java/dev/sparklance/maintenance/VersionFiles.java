package dev.sparklance.maintenance;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.directory.TableFiles;
import dev.sparklance.error.Refusal;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The data files, blobs, deletion files and indexes that a version has in its table's own
 * directory.
 */
final class VersionFiles {
  private final Set<String> files = new HashSet<>();
  private final Set<String> folders = new HashSet<>();

  VersionFiles(Snapshot version) {
    for (DataFragment fragment : version.fragments()) {
      fragment.ownDeletionFile().ifPresent(files::add);
      for (String name : fragment.ownFileSizes().keySet()) {
        files.add("data/" + name);
        folders.add("data/" + TableFiles.blobFolder(name));
      }
    }
    version.manifest().indexes().stream()
        .filter(index -> index.base().isEmpty())
        .forEach(index -> folders.add("_indices/" + index.id()));
  }

  /** {@code file} is a path within the table. */
  boolean contains(String file) {
    int secondSlash = file.indexOf('/', file.indexOf('/') + 1);
    return files.contains(file)
        || (secondSlash > 0 && folders.contains(file.substring(0, secondSlash)));
  }

  /** Whether a listing has all the data and deletion files. */
  boolean areAmong(List<String> listed) {
    return Set.copyOf(listed).containsAll(files);
  }

  /**
   * Opens a table's directory, or refuses what cannot be done without it. {@code need} completes
   * "Only ... can".
   */
  static TableFiles open(TableRef table, String need) {
    return TableFiles.open(table)
        .orElseThrow(
            () ->
                Refusal.unsupported(
                    table,
                    "only Hadoop's file system for the store can %s. Add that, such as hadoop-aws, to the job's jars."
                        .formatted(need)));
  }
}
