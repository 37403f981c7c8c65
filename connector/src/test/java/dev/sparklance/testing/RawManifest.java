package dev.sparklance.testing;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.sparkproject.spark_core.protobuf.ByteString;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/** The latest manifest of a local table, without lance-core, which hides what it does not know. */
public final class RawManifest {
  private final Path file;
  private final ByteBuffer bytes;
  private final int footer;

  public RawManifest(String table) throws IOException {
    try (Stream<Path> files = Files.list(Path.of(table, "_versions"))) {
      file = files.filter(each -> each.toString().endsWith(".manifest")).sorted().toList().get(0);
    }
    bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
    footer = bytes.capacity() - 16;
  }

  /** Each index segment's whole record. */
  public List<UnknownFieldSet> indexes() throws IOException {
    List<UnknownFieldSet> indexes = new ArrayList<>();
    for (long section : messageAt(bytes.getLong(footer)).getField(6).getVarintList()) {
      for (ByteString index : messageAt(section).getField(1).getLengthDelimitedList()) {
        indexes.add(UnknownFieldSet.parseFrom(index));
      }
    }
    return indexes;
  }

  /** Sets a number as a newer Lance would. {@code path} has a field number for each level. */
  public void set(long value, int... path) throws IOException {
    byte[] manifest = with(messageAt(bytes.getLong(footer)), value, path).toByteArray();
    int start = (int) bytes.getLong(footer);
    Files.write(
        file,
        ByteBuffer.allocate(start + 4 + manifest.length + 16)
            .order(ByteOrder.LITTLE_ENDIAN)
            .put(bytes.slice(0, start))
            .putInt(manifest.length)
            .put(manifest)
            .put(bytes.slice(footer, 16))
            .array());
  }

  private static UnknownFieldSet with(UnknownFieldSet message, long value, int[] path)
      throws IOException {
    UnknownFieldSet.Field.Builder field = UnknownFieldSet.Field.newBuilder();
    if (path.length == 1) {
      field.addVarint(value);
    }
    for (ByteString child : message.getField(path[0]).getLengthDelimitedList()) {
      int[] rest = Arrays.copyOfRange(path, 1, path.length);
      field.addLengthDelimited(with(UnknownFieldSet.parseFrom(child), value, rest).toByteString());
    }
    return message.toBuilder().addField(path[0], field.build()).build();
  }

  private UnknownFieldSet messageAt(long position) throws IOException {
    int start = (int) position + 4;
    return UnknownFieldSet.parseFrom(
        Arrays.copyOfRange(bytes.array(), start, start + bytes.getInt((int) position)));
  }
}
