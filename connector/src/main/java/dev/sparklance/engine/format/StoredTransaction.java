package dev.sparklance.engine.format;

import dev.sparklance.engine.file.Blob;
import dev.sparklance.engine.file.ExternalBlobs;
import dev.sparklance.engine.ref.History;
import dev.sparklance.storage.TableRef;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * Reads the record of a commit from its protobuf. lance-core's readTransaction aborts the JVM on
 * the first version of a clone or a branch, and fails on a compaction that remapped an index.
 */
public final class StoredTransaction {

  private static final int MANIFEST_TRANSACTION_FILE = 12;
  private static final int MANIFEST_TRANSACTION_OFFSET = 21;
  private static final int UUID = 2;
  private static final int PROPERTIES = 4;
  private static final int FIRST_OPERATION = 100;

  /** In the order of their field numbers. */
  private static final List<String> OPERATIONS =
      List.of(
          "Append",
          "Delete",
          "Overwrite",
          "CreateIndex",
          "Rewrite",
          "Merge",
          "Restore",
          "ReserveFragments",
          "Update",
          "Project",
          "UpdateConfig",
          "DataReplacement",
          "UpdateMemWalState",
          "Clone",
          "UpdateBases");

  private StoredTransaction() {}

  /** Nothing if the version's writer kept no record. */
  public static Optional<History.Origin> read(TableRef table, long version) throws IOException {
    try (ManifestFile file = ManifestFile.open(table, version)) {
      UnknownFieldSet manifest = file.manifest();
      if (manifest.hasField(MANIFEST_TRANSACTION_OFFSET)) {
        return Optional.of(
            origin(file.messageAt(Protobuf.number(manifest, MANIFEST_TRANSACTION_OFFSET))));
      }
      String name = Protobuf.text(manifest, MANIFEST_TRANSACTION_FILE);
      if (name.isEmpty()) {
        return Optional.empty();
      }
      try (Blob transaction =
          ExternalBlobs.open(table.location().child("_transactions/" + name), table.storage())) {
        return Optional.of(
            origin(UnknownFieldSet.parseFrom(transaction.read(0, (int) transaction.size()))));
      } catch (NoSuchFileException removed) {
        return Optional.empty();
      }
    }
  }

  private static History.Origin origin(UnknownFieldSet transaction) throws IOException {
    Map<String, String> properties = new HashMap<>();
    for (UnknownFieldSet entry : Protobuf.children(transaction, PROPERTIES)) {
      properties.put(Protobuf.text(entry, 1), Protobuf.text(entry, 2));
    }
    String operation =
        IntStream.range(0, OPERATIONS.size())
            .filter(i -> transaction.hasField(FIRST_OPERATION + i))
            .mapToObj(OPERATIONS::get)
            .findFirst()
            .orElse("Unknown");
    return new History.Origin(Protobuf.text(transaction, UUID), operation, properties);
  }
}
