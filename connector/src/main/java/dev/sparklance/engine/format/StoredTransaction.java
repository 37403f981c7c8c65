package dev.sparklance.engine.format;

import dev.sparklance.engine.file.Blob;
import dev.sparklance.engine.file.ExternalBlobs;
import dev.sparklance.engine.ref.History;
import dev.sparklance.storage.TableRef;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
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

  private final Optional<History.Origin> inline;
  private final String fileName;

  private StoredTransaction(Optional<History.Origin> inline, String fileName) {
    this.inline = inline;
    this.fileName = fileName;
  }

  /** Newer writers keep the record in the manifest's file, and older ones in a file of its own. */
  static StoredTransaction of(ManifestFile file, UnknownFieldSet manifest) throws IOException {
    return new StoredTransaction(
        manifest.hasField(MANIFEST_TRANSACTION_OFFSET)
            ? Optional.of(
                origin(file.messageAt(Protobuf.number(manifest, MANIFEST_TRANSACTION_OFFSET))))
            : Optional.empty(),
        Protobuf.text(manifest, MANIFEST_TRANSACTION_FILE));
  }

  /** Nothing if the version's writer kept no record. */
  public Optional<History.Origin> read(TableRef table) throws IOException {
    if (inline.isPresent() || fileName.isEmpty()) {
      return inline;
    }
    try (Blob transaction =
        ExternalBlobs.open(table.location().child("_transactions/" + fileName), table.storage())) {
      return Optional.of(
          origin(UnknownFieldSet.parseFrom(transaction.read(0, (int) transaction.size()))));
    } catch (NoSuchFileException removed) {
      return Optional.empty();
    }
  }

  private static History.Origin origin(UnknownFieldSet transaction) throws IOException {

    String operation =
        IntStream.range(0, OPERATIONS.size())
            .filter(i -> transaction.hasField(FIRST_OPERATION + i))
            .mapToObj(OPERATIONS::get)
            .findFirst()
            .orElse("Unknown");
    return new History.Origin(
        Protobuf.text(transaction, UUID),
        operation,
        Map.copyOf(Protobuf.map(transaction, PROPERTIES)));
  }
}
