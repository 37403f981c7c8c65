package dev.sparklance.engine.format;

import com.github.luben.zstd.Zstd;
import dev.sparklance.engine.Native;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.Blob;
import dev.sparklance.engine.file.StoredFiles;
import dev.sparklance.table.StoredFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.compression.AbstractCompressionCodec;
import org.apache.arrow.vector.compression.CompressionCodec;
import org.apache.arrow.vector.compression.CompressionUtil;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.util.ByteArrayReadableSeekableByteChannel;
import org.roaringbitmap.RoaringBitmap;

/** Reads deletion files, for which lance-core's Java API has no call. */
public final class DeletionFiles {
  private DeletionFiles() {}

  /** The offsets that a deletion file lists. The caller must not change them. */
  public static RoaringBitmap read(Snapshot snapshot, StoredFile stored) {
    return snapshot.remember(
        stored,
        "read the deletions of",
        unused -> {
          try (Blob file = StoredFiles.open(snapshot, stored)) {
            byte[] bytes = file.read(0, (int) file.size());
            return stored.path().endsWith(".bin") ? ofBitmap(bytes) : ofArrow(bytes);
          }
        });
  }

  private static RoaringBitmap ofBitmap(byte[] bytes) throws IOException {
    RoaringBitmap offsets = new RoaringBitmap();
    offsets.deserialize(ByteBuffer.wrap(bytes));
    return offsets;
  }

  private static RoaringBitmap ofArrow(byte[] bytes) throws IOException {
    RoaringBitmap offsets = new RoaringBitmap();
    try (ArrowFileReader file =
        new ArrowFileReader(
            new ByteArrayReadableSeekableByteChannel(bytes),
            Native.allocator(),
            new ZstdReader())) {
      while (file.loadNextBatch()) {
        BaseIntVector listed = (BaseIntVector) file.getVectorSchemaRoot().getVector(0);
        for (int i = 0; i < listed.getValueCount(); i++) {
          offsets.add((int) listed.getValueAsLong(i));
        }
      }
    }
    return offsets;
  }

  /** Spark 4.0 comes without Arrow's own codecs. */
  private static final class ZstdReader extends AbstractCompressionCodec
      implements CompressionCodec.Factory {
    @Override
    protected ArrowBuf doDecompress(BufferAllocator allocator, ArrowBuf compressed) {
      int header = (int) CompressionUtil.SIZE_OF_UNCOMPRESSED_LENGTH;
      byte[] frame = new byte[(int) compressed.writerIndex() - header];
      compressed.getBytes(header, frame);
      byte[] plain = Zstd.decompress(frame, (int) readUncompressedLength(compressed));
      ArrowBuf buffer = allocator.buffer(plain.length);
      buffer.writeBytes(plain);
      return buffer;
    }

    @Override
    protected ArrowBuf doCompress(BufferAllocator allocator, ArrowBuf plain) {
      throw new UnsupportedOperationException("lance-core writes the deletion files");
    }

    @Override
    public CompressionUtil.CodecType getCodecType() {
      return CompressionUtil.CodecType.ZSTD;
    }

    @Override
    public CompressionCodec createCodec(CompressionUtil.CodecType type) {
      return this;
    }

    @Override
    public CompressionCodec createCodec(CompressionUtil.CodecType type, int level) {
      return this;
    }
  }
}
