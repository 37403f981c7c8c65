package dev.sparklance.scan.vector;

import dev.sparklance.engine.file.Blob;
import dev.sparklance.engine.scan.BlobBatch;
import dev.sparklance.schema.SparkTypes;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** A blob column, or a fact about it. A payload is read when Spark asks for that row's value. */
public final class BlobColumn extends OffHeapColumn {
  /** What of a blob the column presents. */
  public enum Part {
    BYTES,
    SIZE,
    URI
  }

  private final BlobBatch blobs;
  private final Part part;

  public BlobColumn(DataType type, BlobBatch blobs, Part part) {
    super(type);
    this.blobs = blobs;
    this.part = part;
  }

  @Override
  public boolean isNullAt(int row) {
    return part == Part.URI ? !blobs.isReference(row) : blobs.isNull(row);
  }

  @Override
  public int numNulls() {
    return (int) IntStream.range(0, blobs.rows()).filter(this::isNullAt).count();
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    return isNullAt(row) ? null : blobs.read(row, 0, blobs.size(row));
  }

  @Override
  public long getLong(int row) {
    return isNullAt(row) ? 0 : blobs.size(row);
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    return isNullAt(row) ? null : UTF8String.fromString(blobs.uri(row));
  }

  /** A field of {@link SparkTypes#VERBATIM_BLOB}. */
  @Override
  public ColumnVector getChild(int ordinal) {
    StructField field = SparkTypes.VERBATIM_BLOB.fields()[ordinal];
    if (field.dataType() instanceof StringType) {
      return new BlobColumn(field.dataType(), blobs, Part.URI);
    }
    return new OffHeapColumn(field.dataType()) {
      @Override
      public long getLong(int row) {
        return blobs.number(field.name(), row);
      }

      @Override
      public ColumnarArray getArray(int row) {
        return new ColumnarArray(pieces(row), 0, blobs.blob(row).pieces());
      }
    };
  }

  private ColumnVector pieces(int row) {
    return new OffHeapColumn(DataTypes.BinaryType) {
      @Override
      public byte[] getBinary(int piece) {
        long position = (long) piece * Blob.PIECE_BYTES;
        return blobs.read(row, position, Math.min(Blob.PIECE_BYTES, blobs.size(row) - position));
      }
    };
  }
}
