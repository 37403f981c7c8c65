package dev.sparklance.engine.index;

import dev.sparklance.engine.Native;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.ExternalBlobs;
import dev.sparklance.engine.format.Manifest;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.workaround.WrittenFiles;
import dev.sparklance.error.Refusal;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.IndexSegment;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.commons.io.FileUtils;
import org.lance.Dataset;
import org.lance.file.LanceFileReader;
import org.lance.file.LanceFileWriter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The files of index segments, where lance-core has no call for the job. */
public final class IndexFiles {
  private static final Logger LOG = LoggerFactory.getLogger(IndexFiles.class);
  private static final int BATCH_ROWS = 1 << 16;

  /** lance-core hands out no codebook, so a copy lies beside its files. */
  static final String CODEBOOK = "spark_codebook.lance";

  private IndexFiles() {}

  /** Deletes the files of a segment that no version names. */
  public static void discard(TableRef table, UUID segment) {
    Location folder = folder(table, segment);
    try {
      if (folder.isLocal()) {
        FileUtils.deleteDirectory(folder.localPath().toFile());
      } else {
        Dataset.drop(folder.uri(), table.storageMap());
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn(
          "Could not delete the uncommitted index files in {}",
          folder,
          table.storage().hiddenIn(e));
    }
  }

  /** Refuses local files that executors wrote to disks of their own, or that were cut short. */
  public static void requireWhole(TableRef table, UUID segment) {
    Location folder = folder(table, segment);
    if (!folder.isLocal()) {
      return;
    }
    if (!Files.exists(folder.localPath())) {
      throw Refusal.invalidLocation(
          table,
          "the driver cannot see %s, which a task wrote, so nothing was committed. On a cluster, use an object store or a file system that all machines share."
              .formatted(folder));
    }
    table.call("index", Executors.callable(() -> WrittenFiles.requireWhole(folder.localPath())));
  }

  /**
   * The folder of a segment that has a certain file. A branch or a clone leaves it in the table
   * that it came from.
   */
  public static Optional<Location> find(Snapshot snapshot, IndexSegment segment, String file)
      throws IOException {
    TableRef table = snapshot.table();
    Location own = folder(table, segment.id());
    if (exists(table, own.child(file))) {
      return Optional.of(own);
    }
    Manifest manifest = snapshot.manifest();
    for (int base : manifest.sources().keySet()) {
      Optional<Location> other =
          manifest.source(table, base).map(source -> folder(source, segment.id()));
      if (other.isPresent() && exists(table, other.get().child(file))) {
        return other;
      }
    }
    return Optional.empty();
  }

  /** Another client's compaction may move rows, and put off rewriting their addresses here. */
  public static boolean mayHoldOldAddresses(Snapshot snapshot, IndexSegment segment) {
    return snapshot.indexes().stream()
        .anyMatch(
            moves ->
                moves.name().equals("__lance_frag_reuse") && moves.builtOn() >= segment.builtOn());
  }

  static boolean exists(TableRef table, Location file) throws IOException {
    try {
      ExternalBlobs.open(file, table.storage()).close();
      return true;
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  static void writeNumbers(TableRef table, UUID segment, String name, float[] values)
      throws Exception {
    if (values.length == 0) {
      return;
    }
    try (Float4Vector numbers = new Float4Vector("number", Native.allocator());
        LanceFileWriter writer = writer(table, folder(table, segment).child(name))) {
      for (int i = 0; i < values.length; i++) {
        numbers.setSafe(i, values[i]);
      }
      numbers.setValueCount(values.length);
      writer.write(VectorSchemaRoot.of(numbers));
    }
  }

  /** Nothing if another client, or a compaction, wrote the segment. */
  static Optional<float[]> readNumbers(TableRef table, IndexSegment segment, String name) {
    try (LanceFileReader file = Batches.openFile(table, folder(table, segment.id()).child(name));
        ArrowReader batches = file.readAll(null, null, BATCH_ROWS)) {
      FloatBuffer values = FloatBuffer.allocate((int) file.numRows());
      while (batches.loadNextBatch()) {
        Float4Vector numbers = (Float4Vector) batches.getVectorSchemaRoot().getVector(0);
        IntStream.range(0, numbers.getValueCount()).forEach(i -> values.put(numbers.get(i)));
      }
      return Optional.of(values.array());
    } catch (Exception e) {
      LOG.debug(
          "Index {} of {} has no {}", segment.name(), table, name, table.storage().hiddenIn(e));
      return Optional.empty();
    }
  }

  /** Gives a file its schema. */
  static void writeNoRows(LanceFileWriter file, Schema schema) throws IOException {
    try (VectorSchemaRoot none = VectorSchemaRoot.create(schema, Native.allocator())) {
      none.allocateNew();
      none.setRowCount(0);
      file.write(none);
    }
  }

  static LanceFileWriter writer(TableRef table, Location file) throws IOException {
    return LanceFileWriter.open(file.uri(), Native.allocator(), null, table.storageMap());
  }

  static Location folder(TableRef table, UUID segment) {
    return table.location().child("_indices/" + segment);
  }
}
