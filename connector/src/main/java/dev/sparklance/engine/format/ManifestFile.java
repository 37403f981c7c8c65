package dev.sparklance.engine.format;

import dev.sparklance.engine.file.Blob;
import dev.sparklance.engine.file.ExternalBlobs;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import org.sparkproject.spark_core.protobuf.ByteString;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/** The file of a version: its manifest, its list of indexes and its transaction, each a message. */
public final class ManifestFile {
  private static final int INDEX_SECTION = 6;

  private static final int SECTION_INDEXES = 1;

  /** The position of the manifest, and then the version of the format and its magic number. */
  private static final int FOOTER_BYTES = 16;

  private final byte[] content;

  ManifestFile(byte[] content) {
    this.content = content;
  }

  static ManifestFile read(TableRef table, long version) throws IOException {
    try {
      return at(table, ManifestPaths.countedDown(table.location(), version));
    } catch (NoSuchFileException olderNaming) {
      return at(table, ManifestPaths.countedUp(table.location(), version));
    }
  }

  static ManifestFile at(TableRef table, Location file) throws IOException {
    // Read whole, as each part would cost an object store two requests.
    try (Blob blob = ExternalBlobs.open(file, table.storage())) {
      return new ManifestFile(blob.read(0, Math.toIntExact(blob.size())));
    }
  }

  public long size() {
    return content.length;
  }

  public UnknownFieldSet manifest() throws IOException {
    return messageAt(manifestPosition());
  }

  UnknownFieldSet messageAt(long position) throws IOException {
    int start = (int) position;
    return UnknownFieldSet.parseFrom(
        ByteString.copyFrom(content, start + Integer.BYTES, content().getInt(start)));
  }

  /** The index segments that this file's {@code manifest} points to. */
  List<StoredIndex> indexes(UnknownFieldSet manifest) throws IOException {
    List<StoredIndex> indexes = new ArrayList<>();
    if (manifest.hasField(INDEX_SECTION)) {
      UnknownFieldSet section = messageAt(Protobuf.number(manifest, INDEX_SECTION));
      for (UnknownFieldSet index : Protobuf.children(section, SECTION_INDEXES)) {
        indexes.add(StoredIndex.of(index));
      }
    }
    return indexes;
  }

  /** This file with another manifest and other indexes. All before the manifest stays in place. */
  byte[] with(UnknownFieldSet manifest, List<StoredIndex> indexes) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(content, 0, (int) manifestPosition());
    UnknownFieldSet.Builder section = UnknownFieldSet.newBuilder();
    for (StoredIndex index : indexes) {
      section.mergeLengthDelimitedField(SECTION_INDEXES, index.message().toByteString());
    }
    long position =
        append(
            out,
            indexes.isEmpty()
                ? withoutIndexes(manifest)
                : Protobuf.with(manifest, INDEX_SECTION, append(out, section.build())));
    out.write(littleEndian(Long.BYTES).putLong(position).array());
    out.write(content, (int) size() - Long.BYTES, Long.BYTES);
    return out.toByteArray();
  }

  public static UnknownFieldSet withoutIndexes(UnknownFieldSet manifest) {
    return manifest.toBuilder().clearField(INDEX_SECTION).build();
  }

  /** Returns the message's position. */
  private static long append(ByteArrayOutputStream out, UnknownFieldSet message)
      throws IOException {
    long position = out.size();
    out.write(littleEndian(Integer.BYTES).putInt(message.getSerializedSize()).array());
    message.writeTo(out);
    return position;
  }

  private static ByteBuffer littleEndian(int length) {
    return ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
  }

  private long manifestPosition() {
    return content().getLong((int) size() - FOOTER_BYTES);
  }

  private ByteBuffer content() {
    return ByteBuffer.wrap(content).order(ByteOrder.LITTLE_ENDIAN);
  }
}
