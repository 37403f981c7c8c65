package dev.sparklance.engine.format;

import dev.sparklance.engine.file.Blob;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.sparkproject.spark_core.protobuf.ByteString;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/** The end of a data file, which says where each column's pages lie and how they are encoded. */
public final class FileFooter {
  /** Some bytes of the file. */
  public record Buffer(long position, long size) {
    public long end() {
      return position + size;
    }
  }

  /**
   * A page as the footer lists it. Its length is in rows, but for the items of a list in format
   * 2.0.
   */
  public record Entry(long length, List<Buffer> buffers, UnknownFieldSet encoding) {
    /** The page's layout, in a file of format 2.1 or later. */
    public UnknownFieldSet layout() throws IOException {
      return Protobuf.child(
          Protobuf.child(Protobuf.child(encoding, ENCODING_DIRECT), DIRECT_ANY), ANY_VALUE);
    }

    public long bytes() {
      return buffers.stream().mapToLong(Buffer::size).sum();
    }
  }

  private static final int FOOTER_BYTES = 40;

  /** Enough for the metadata of most files, so that an object store is asked once. */
  private static final int TAIL_BYTES = 64 << 10;

  private static final int COLUMN_PAGES = 2;
  private static final int PAGE_BUFFER_OFFSETS = 1;
  private static final int PAGE_BUFFER_SIZES = 2;
  private static final int PAGE_LENGTH = 3;
  private static final int PAGE_ENCODING = 4;
  private static final int ENCODING_DIRECT = 2;
  private static final int DIRECT_ANY = 1;
  private static final int ANY_VALUE = 2;

  private final long start;
  private final ByteBuffer tail;

  private FileFooter(Blob file, long start) throws IOException {
    this.start = start;
    tail =
        ByteBuffer.wrap(file.read(start, Math.toIntExact(file.size() - start)))
            .order(ByteOrder.LITTLE_ENDIAN);
  }

  public static FileFooter read(Blob file) throws IOException {
    FileFooter guess = new FileFooter(file, Math.max(0, file.size() - TAIL_BYTES));
    long metadata = guess.tail.getLong(guess.tail.limit() - FOOTER_BYTES);
    return metadata < guess.start ? new FileFooter(file, metadata) : guess;
  }

  public List<Entry> pagesOf(int column) throws IOException {
    long positions = tail.getLong(tail.limit() - FOOTER_BYTES + Long.BYTES);
    int at = (int) (positions - start) + 2 * Long.BYTES * column;
    ByteString metadata =
        ByteString.copyFrom(
            tail.slice((int) (tail.getLong(at) - start), (int) tail.getLong(at + Long.BYTES)));
    List<Entry> pages = new ArrayList<>();
    for (UnknownFieldSet page :
        Protobuf.children(UnknownFieldSet.parseFrom(metadata), COLUMN_PAGES)) {
      List<Long> offsets = Protobuf.packed(page, PAGE_BUFFER_OFFSETS);
      List<Long> sizes = Protobuf.packed(page, PAGE_BUFFER_SIZES);
      pages.add(
          new Entry(
              Protobuf.number(page, PAGE_LENGTH),
              IntStream.range(0, sizes.size())
                  .mapToObj(i -> new Buffer(offsets.get(i), sizes.get(i)))
                  .toList(),
              Protobuf.child(page, PAGE_ENCODING)));
    }
    return pages;
  }
}
