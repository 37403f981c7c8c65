package dev.sparklance.engine.format;

import dev.sparklance.engine.file.Blob;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import org.apache.arrow.memory.util.Float16;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * What a file of a vector index says of its partitions. lance-core's Java API hands out none of it.
 *
 * @param centroids end to end; only {@code index.idx} has them
 * @param lengths the file's rows in each partition, which follow one another
 */
public record IvfFile(float[] centroids, int[] lengths) {
  private static final int FOOTER_BYTES = 40;
  private static final int GLOBAL_BUFFERS_IN_FOOTER = 16;
  private static final int LENGTHS = 3;
  private static final int CENTROIDS = 4;
  private static final int TENSOR_TYPE = 1;
  private static final int TENSOR_DATA = 3;

  /** The bytes of a number, for each of Lance's tensor types from float16 to uint8. */
  private static final Map<Long, Integer> WIDTHS = Map.of(1L, 2, 2L, 4, 3L, 8, 4L, 1);

  /** {@code buffer} is the number of the file's global buffer that holds the message. */
  public static IvfFile read(Blob file, int buffer) throws IOException {
    long table =
        read(file, file.size() - FOOTER_BYTES, FOOTER_BYTES).getLong(GLOBAL_BUFFERS_IN_FOOTER);
    ByteBuffer place = read(file, table + 2L * Long.BYTES * buffer, 2 * Long.BYTES);
    UnknownFieldSet message =
        UnknownFieldSet.parseFrom(file.read(place.getLong(), Math.toIntExact(place.getLong())));
    return new IvfFile(
        message.hasField(CENTROIDS) ? numbers(Protobuf.child(message, CENTROIDS)) : new float[0],
        Protobuf.packed(message, LENGTHS).stream().mapToInt(Long::intValue).toArray());
  }

  private static float[] numbers(UnknownFieldSet tensor) throws IOException {
    Integer width = WIDTHS.get(Protobuf.number(tensor, TENSOR_TYPE));
    if (width == null) {
      throw new IOException("the centroids are neither floats nor bytes");
    }
    ByteBuffer data =
        Protobuf.bytes(tensor, TENSOR_DATA).asReadOnlyByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    float[] numbers = new float[data.remaining() / width];
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] =
          switch (width) {
            case 1 -> Byte.toUnsignedInt(data.get());
            case 2 -> Float16.toFloat(data.getShort());
            case 4 -> data.getFloat();
            default -> (float) data.getDouble();
          };
    }
    return numbers;
  }

  private static ByteBuffer read(Blob file, long position, int length) throws IOException {
    return ByteBuffer.wrap(file.read(position, length)).order(ByteOrder.LITTLE_ENDIAN);
  }
}
