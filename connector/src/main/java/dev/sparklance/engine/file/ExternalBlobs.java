package dev.sparklance.engine.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sparklance.engine.CredentialHook;
import dev.sparklance.engine.Native;
import dev.sparklance.engine.workaround.EncodedKeys;
import dev.sparklance.schema.Fields;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.lance.Dataset;
import org.lance.Fragment;
import org.lance.FragmentMetadata;
import org.lance.Transaction;
import org.lance.WriteParams;
import org.lance.operation.Overwrite;

/** Opens objects outside any table. */
public final class ExternalBlobs {
  private ExternalBlobs() {}

  public static Blob open(Location location, StorageOptions storage) throws IOException {
    return location.isLocal()
        ? new LocalFile(FileChannel.open(location.localPath()), Files.size(location.localPath()))
        : remote(location, storage);
  }

  /**
   * Opens what a table refers to, if the job has other settings for its bucket than for the
   * table's. lance-core would use the table's.
   *
   * @param size of the part that is meant, or 0 for the whole object
   */
  public static Optional<Blob> openWithOwnSettings(
      TableRef table, String uri, long position, long size) {
    if (!Location.isObjectStore(uri)) {
      return Optional.empty();
    }
    TableRef object = new TableRef(table.name(), Location.ofUrl(uri), table.storage());
    if (object.location().authority().equals(table.location().authority())
        || object.storageMap().equals(table.storageMap())) {
      return Optional.empty();
    }
    Blob whole =
        table.call(
            "open the blob %s of".formatted(uri), () -> remote(object.location(), table.storage()));
    return Optional.of(size == 0 ? whole : new Part(whole, position, size));
  }

  private record Part(Blob whole, long start, long size) implements Blob {
    @Override
    public byte[] read(long position, int length) throws IOException {
      return whole.read(start + position, length);
    }

    @Override
    public void close() throws IOException {
      whole.close();
    }
  }

  private record LocalFile(FileChannel channel, long size) implements Blob {
    @Override
    public byte[] read(long position, int length) throws IOException {
      ByteBuffer bytes = ByteBuffer.allocate(length);
      IOUtils.readFully(channel.position(position), bytes);
      return bytes.array();
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }

  /** lance-core reads an object only as a table's blob, so this makes a table that refers to it. */
  private static Blob remote(Location location, StorageOptions storage) throws IOException {
    CredentialHook hook = new CredentialHook(new TableRef(location.toString(), location, storage));
    Path scratch = Files.createTempDirectory("lance-blob");
    BufferAllocator allocator = Native.allocator();
    Schema schema = new Schema(List.of(Fields.blob("blob", true)));
    try (VectorSchemaRoot row = VectorSchemaRoot.create(schema, allocator)) {
      StructVector reference = (StructVector) row.getVector(0);
      reference.setIndexDefined(0);
      ((VarCharVector) reference.getChild("uri")).setSafe(0, location.uri().getBytes(UTF_8));
      row.setRowCount(1);
      WriteParams params =
          new WriteParams.Builder()
              .withDataStorageVersion("2.2")
              .withAllowExternalBlobOutsideBases(true)
              .build();
      List<FragmentMetadata> fragments =
          Fragment.write()
              .datasetUri(scratch.toString())
              .allocator(allocator)
              .data(row)
              .writeParams(params)
              .execute();
      try (Transaction create =
              new Transaction(0, Overwrite.builder().schema(schema).fragments(fragments).build());
          Dataset table =
              hook.committer(scratch.toString()).storageFormat("v2_2").execute(create)) {
        return new StoredBlob(table.takeBlobs(List.of(0L), "blob").get(0));
      }
    } catch (Exception e) {
      // lance-core also throws IOExceptions that it does not declare.
      if (String.valueOf(e.getMessage()).matches("(?s).*(Not found: |404 Not Found).*")) {
        throw new NoSuchFileException(
            location.toString(),
            null,
            EncodedKeys.affects(location)
                ? "lance-core 7 cannot reach a key with a space or a character outside ASCII"
                : null);
      }
      Throwable cause = storage.hiddenIn(e);
      throw new IOException(cause.getMessage(), cause);
    } finally {
      FileUtils.deleteDirectory(scratch.toFile());
    }
  }
}
