package dev.sparklance.engine.workaround;

import dev.sparklance.engine.Datasets;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.directory.TableFiles;
import dev.sparklance.engine.format.ManifestFile;
import dev.sparklance.engine.format.Protobuf;
import java.util.Optional;
import org.lance.Dataset;
import org.lance.index.IndexOptions;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * lance-core 7 builds some indexes only for a whole table, and then commits them by its own rules.
 * Shown a manifest with the last possible version number, it writes the index's files and fails to
 * commit, whatever else has happened to the table.
 */
public final class UncommittedIndex {
  private static final int VERSION = 3;
  private static final String OUT_OF_VERSIONS = "more than 2^65 versions";
  private static final String TRANSACTIONS = "_transactions";

  private UncommittedIndex() {}

  public static void write(Snapshot snapshot, IndexOptions options) throws Exception {
    UnknownFieldSet manifest = ManifestFile.withoutIndexes(snapshot.manifest().message());
    try (Dataset dataset =
        Datasets.openAs(snapshot.table(), Protobuf.with(manifest, VERSION, Long.MAX_VALUE))) {
      dataset.createIndex(options);
    } catch (Exception e) {
      if (!String.valueOf(e.getMessage()).contains(OUT_OF_VERSIONS)) {
        throw e;
      }
    }
    // Where single files cannot be deleted, a cleanup takes the small file that the attempt leaves.
    Optional<TableFiles> opened = TableFiles.open(snapshot.table());
    if (opened.isPresent()) {
      try (TableFiles files = opened.get()) {
        files.delete(
            files.names(TRANSACTIONS).stream()
                .filter(name -> name.startsWith(Long.MAX_VALUE + "-"))
                .map(name -> TRANSACTIONS + "/" + name)
                .toList());
      }
    }
  }
}
