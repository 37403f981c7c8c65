package dev.sparklance.engine.commit;

import dev.sparklance.engine.Native;
import dev.sparklance.engine.format.ManifestPatch;
import dev.sparklance.schema.Fields;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.arrow.vector.LargeVarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;
import org.lance.Fragment;
import org.lance.WriteParams;
import org.lance.namespace.model.CreateTableVersionRequest;
import org.slf4j.LoggerFactory;

/** A manifest that lance-core has written under a temporary name, and that may need a patch. */
final class StagedManifest implements AutoCloseable {
  private static final String VERSIONS = "_versions/";

  /** Lance names a blob's file after its number in binary, with the lowest bit first. */
  private static final String FIRST_BLOB = "/1" + "0".repeat(31) + ".blob";

  private final TableRef table;
  private final CreateTableVersionRequest request;
  private Optional<TableRef> scratch = Optional.empty();

  StagedManifest(TableRef table, CreateTableVersionRequest request) {
    this.table = table;
    this.request = request;
  }

  /** The request that publishes the patched manifest. */
  CreateTableVersionRequest with(ManifestPatch patch) throws IOException {
    if (patch.isEmpty()) {
      return request;
    }
    String path = request.getManifestPath();
    int split = path.lastIndexOf(VERSIONS);
    Location file = table.location().child(path.substring(split));
    byte[] content = patch.applyTo(table, file);
    if (file.isLocal()) {
      Files.write(file.localPath(), content);
    } else {
      String folder = "_commit.lance/" + UUID.randomUUID() + "/";
      scratch =
          Optional.of(new TableRef(table.name(), table.location().child(folder), table.storage()));
      path = path.substring(0, split) + folder + upload(scratch.get(), content);
    }
    return new CreateTableVersionRequest()
        .version(request.getVersion())
        .namingScheme(request.getNamingScheme())
        .manifestPath(path)
        .manifestSize((long) content.length);
  }

  /**
   * lance-core puts plain bytes on an object store only as a blob with a file of its own. Returns
   * that file's path within {@code folder}.
   */
  private static String upload(TableRef folder, byte[] content) {
    Field blob =
        Fields.with(
            Fields.blob("manifest", true), "lance-encoding:blob-dedicated-size-threshold", "1");
    try (VectorSchemaRoot row =
        VectorSchemaRoot.create(new Schema(List.of(blob)), Native.allocator())) {
      StructVector value = (StructVector) row.getVector(0);
      value.setIndexDefined(0);
      ((LargeVarBinaryVector) value.getChild("data")).setSafe(0, content);
      row.setRowCount(1);
      String dataFile =
          Fragment.write()
              .datasetUri(folder.location().uri())
              .allocator(Native.allocator())
              .data(row)
              .writeParams(
                  new WriteParams.Builder()
                      .withDataStorageVersion("2.2")
                      .withStorageOptions(folder.storageMap())
                      .build())
              .execute()
              .get(0)
              .getFiles()
              .get(0)
              .getPath();
      return "data/" + dataFile.replaceFirst("\\.lance$", FIRST_BLOB);
    }
  }

  @Override
  public void close() {
    scratch.ifPresent(this::discard);
  }

  private void discard(TableRef folder) {
    try {
      // lance-core can delete only folders. Publishing the unpatched manifest moves it into one.
      new ObjectStorePublisher(folder).publish(request);
      Dataset.drop(folder.location().uri(), folder.storageMap());
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(StagedManifest.class)
          .warn("Could not delete {}", folder.location(), table.storage().hiddenIn(e));
    }
  }
}
