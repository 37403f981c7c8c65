package dev.sparklance.blob;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.scan.BlobBatch;
import dev.sparklance.error.Refusal;
import dev.sparklance.scan.vector.Columns;
import dev.sparklance.schema.Fields;
import java.io.Serializable;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Opens the blobs of one column, in one version of a table. It can be sent to executors. */
public record BlobReader(Snapshot snapshot, List<String> path) implements Serializable {
  /** {@code column} may be in any letter case, and a path through structs. */
  public static BlobReader of(Snapshot snapshot, String column) {
    List<List<String>> blobs = new ArrayList<>();
    collect(List.of(), snapshot.schema().fields(), blobs);
    return blobs.stream()
        .filter(path -> String.join(".", path).equalsIgnoreCase(column))
        .findFirst()
        .map(path -> new BlobReader(snapshot, path))
        .orElseThrow(
            () ->
                Refusal.invalidType(
                    snapshot.table(),
                    "'%s' is not a blob column. Its blob columns are %s."
                        .formatted(
                            column, blobs.stream().map(path -> String.join(".", path)).toList())));
  }

  /**
   * The blob of the row with this {@code _rowid}, or nothing if it is NULL. The caller closes it.
   */
  public Optional<SeekableByteChannel> open(long rowId) {
    return openChannel(rowId).map(channel -> channel);
  }

  /** Part of a blob, or null if the blob is NULL. */
  public byte @Nullable [] range(long rowId, long offset, long length) {
    try (BlobChannel channel = openChannel(rowId).orElse(null)) {
      return channel == null ? null : channel.range(offset, length);
    }
  }

  private Optional<BlobChannel> openChannel(long rowId) {
    Batches row = fetch(rowId);
    FieldVector vector = row.vector(path.subList(0, 1));
    boolean underNull = false;
    for (String name : path.subList(1, path.size())) {
      underNull |= vector.isNull(0);
      vector = Columns.child(vector, name);
    }
    BlobBatch blob =
        row.closeWithBatch(new BlobBatch(snapshot, path, List.of(rowId), (StructVector) vector));
    if (underNull || blob.isNull(0)) {
      row.close();
      return Optional.empty();
    }
    return Optional.of(new BlobChannel(row, blob));
  }

  private Batches fetch(long rowId) {
    if (snapshot.metadata().mayHold(rowId)) {
      Batches row = Batches.take(snapshot, List.of(rowId), List.of(path.subList(0, 1)));
      if (row.next() && row.rows() == 1) {
        return row;
      }
      row.close();
    }
    throw Refusal.invalidArgument(
        snapshot.table(),
        "version %d has no row with _rowid %d. Take the id from the same version."
            .formatted(snapshot.version(), rowId));
  }

  private static void collect(List<String> prefix, List<Field> fields, List<List<String>> blobs) {
    for (Field field : fields) {
      List<String> path = Stream.concat(prefix.stream(), Stream.of(field.getName())).toList();
      if (Fields.isBlob(field)) {
        blobs.add(path);
      } else if (Fields.isPlainStruct(field)) {
        collect(path, field.getChildren(), blobs);
      }
    }
  }
}
