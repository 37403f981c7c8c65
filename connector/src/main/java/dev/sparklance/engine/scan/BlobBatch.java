package dev.sparklance.engine.scan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.Blob;
import dev.sparklance.engine.file.ExternalBlobs;
import dev.sparklance.engine.file.StoredBlob;
import dev.sparklance.engine.workaround.BlobLayout;
import dev.sparklance.error.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.complex.StructVector;
import org.lance.BlobFile;

/** The blobs of one column in a batch of rows. None is opened until one is asked for. */
public final class BlobBatch implements AutoCloseable {
  private final Snapshot snapshot;
  private final List<String> path;
  private final List<Long> rowIds;
  private final StructVector descriptors;
  private final Map<Integer, Blob> opened = new HashMap<>();

  /** {@code descriptors} is what Lance returns for the column, in either generation's layout. */
  public BlobBatch(
      Snapshot snapshot, List<String> path, List<Long> rowIds, StructVector descriptors) {
    this.snapshot = snapshot;
    this.path = path;
    this.rowIds = rowIds;
    this.descriptors = descriptors;
  }

  public int rows() {
    return rowIds.size();
  }

  /** The first generation marks a NULL by a position without a size. */
  public boolean isNull(int row) {
    return descriptors.isNull(row)
        || (descriptors.getChild("kind") == null
            && number("size", row) == 0
            && number("position", row) != 0);
  }

  public boolean isReference(int row) {
    return descriptors.getChild("kind") != null
        && !isNull(row)
        && number("kind", row) == BlobLayout.EXTERNAL;
  }

  public String uri(int row) {
    return String.valueOf(descriptors.getChild("blob_uri").getObject(row));
  }

  /** A reference to a whole object records no size. */
  public long size(int row) {
    return isReference(row) && number("size", row) == 0 ? blob(row).size() : number("size", row);
  }

  /** A field of the descriptor. */
  public long number(String name, int row) {
    return ((BaseIntVector) descriptors.getChild(name)).getValueAsLong(row);
  }

  public Blob blob(int row) {
    if (hasBytes(row) && opened.isEmpty()) {
      open();
    }
    return opened.getOrDefault(row, Blob.EMPTY);
  }

  /** Reads from a blob, and says which in a failure. */
  public byte[] read(int row, long position, long length) {
    long size = size(row);
    if (position < 0 || length < 0 || position > size - length) {
      throw Refusal.invalidValue(
          snapshot.table(),
          "the blob in column '%s' of row %d has %d bytes, so it has no %d bytes at offset %d. Keep the range within %s__blob_size."
              .formatted(name(), rowIds.get(row), size, length, position, name()));
    }
    if (length > Integer.MAX_VALUE - 16) {
      throw Refusal.invalidValue(
          snapshot.table(),
          "the blob in column '%s' of row %d has %d bytes, too many for one BINARY. Use blob_range."
              .formatted(name(), rowIds.get(row), size));
    }
    return snapshot.attempt(
        "read a blob in column '%s' of".formatted(name()),
        () -> blob(row).read(position, (int) length));
  }

  @Override
  public void close() {
    AutoCloseables.closeNoChecked(AutoCloseables.all(List.copyOf(opened.values())));
    opened.clear();
  }

  /** takeBlobs passes over NULLs and some empty blobs without a word, so it gets neither. */
  private void open() {
    List<Integer> rows = new ArrayList<>();
    for (int row : IntStream.range(0, rowIds.size()).filter(this::hasBytes).toArray()) {
      Optional<Blob> elsewhere =
          isReference(row)
              ? ExternalBlobs.openWithOwnSettings(
                  snapshot.table(), uri(row), number("position", row), number("size", row))
              : Optional.empty();
      elsewhere.ifPresentOrElse(blob -> opened.put(row, blob), () -> rows.add(row));
    }
    if (rows.isEmpty()) {
      return;
    }
    List<BlobFile> files =
        snapshot.call(
            "open the blobs in column '%s' of".formatted(name()),
            dataset ->
                dataset.takeBlobs(
                    rows.stream().map(rowIds::get).toList(), ScanRequest.projected(path)));
    IntStream.range(0, files.size())
        .forEach(i -> opened.put(rows.get(i), new StoredBlob(files.get(i))));
    if (files.size() != rows.size()) {
      close();
      throw new IllegalStateException(
          "Lance opened %d of %d blobs of %s".formatted(files.size(), rows.size(), snapshot));
    }
  }

  private boolean hasBytes(int row) {
    return !isNull(row) && (number("size", row) > 0 || isReference(row));
  }

  private String name() {
    return String.join(".", path);
  }
}
