package dev.sparklance.engine.decode;

import com.github.luben.zstd.ZstdDecompressCtx;
import net.jpountz.lz4.LZ4Factory;

/**
 * The general compression of a buffer, which starts with its plain size. Spark brings both
 * libraries.
 */
enum Codec {
  LZ4 {
    @Override
    Slice decompress(Slice data) {
      byte[] plain = new byte[Math.toIntExact(data.unsigned(0, Integer.BYTES))];
      Slice block = data.from(Integer.BYTES);
      return new Slice(
          plain,
          0,
          LZ4Factory.fastestInstance()
              .safeDecompressor()
              .decompress(block.array(), block.start(), block.length(), plain, 0));
    }
  },
  ZSTD {
    @Override
    Slice decompress(Slice data) {
      byte[] plain = new byte[Math.toIntExact(data.unsigned(0, Long.BYTES))];
      Slice frame = data.from(Long.BYTES);
      return new Slice(
          plain,
          0,
          CONTEXT
              .get()
              .decompressByteArray(
                  plain, 0, plain.length, frame.array(), frame.start(), frame.length()));
    }
  };

  /** Making one costs as much as decompressing a chunk. */
  private static final ThreadLocal<ZstdDecompressCtx> CONTEXT =
      ThreadLocal.withInitial(ZstdDecompressCtx::new);

  abstract Slice decompress(Slice data);
}
