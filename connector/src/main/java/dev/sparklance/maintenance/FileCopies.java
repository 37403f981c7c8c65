package dev.sparklance.maintenance;

import dev.sparklance.engine.directory.TableFiles;
import dev.sparklance.spark.Cluster;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import java.util.List;
import org.apache.commons.collections4.ListUtils;

/** Copies files from one table's directory to the same paths in another. */
final class FileCopies {
  private static final int FILES_PER_TASK = 16;

  private FileCopies() {}

  /**
   * On an object store it runs a job. {@code action} completes the sentence "Could not ... Lance
   * table".
   */
  static void run(TableRef from, Location to, List<String> files, String action) {
    if (from.location().isLocal()) {
      copy(from, to, files, action);
    } else {
      Cluster.map(
          ListUtils.partition(files, FILES_PER_TASK).stream()
              .map(some -> some.toArray(String[]::new))
              .toList(),
          some -> copy(from, to, List.of(some), action));
    }
  }

  private static int copy(TableRef from, Location to, List<String> files, String action) {
    return from.call(
        action,
        () -> {
          try (TableFiles source = TableFiles.open(from).orElseThrow()) {
            for (String file : files) {
              source.copy(file, to);
            }
          }
          return files.size();
        });
  }
}
