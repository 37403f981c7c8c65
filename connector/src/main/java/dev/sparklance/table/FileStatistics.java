package dev.sparklance.table;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.ArrayUtils;
import org.sparkproject.spark_core.protobuf.CodedInputStream;
import org.sparkproject.spark_core.protobuf.CodedOutputStream;
import org.sparkproject.spark_core.protobuf.WireFormat;

/**
 * What is known of one data file. It stays a protobuf message until a part is asked for, as the
 * driver holds one for each file of a table. docs/storage.md lists the fields.
 */
public record FileStatistics(long rows, byte[] message) implements Serializable {

  private static final int COLUMN = 1;
  private static final int BUCKET = 2;
  private static final int ARRANGED = 3;

  private static final int FIELD_ID = 1;
  private static final int MIN = 2;
  private static final int MAX = 3;
  private static final int NULLS = 4;
  private static final int NANS = 5;
  private static final int EXACT = 6;
  private static final int LONGEST = 7;

  private static final int BUCKETS = 2;
  private static final int NUMBER = 3;
  private static final int LAYOUT = 2;

  /** All of a file's values of a column lie in one of so many buckets. */
  public record Bucket(int buckets, int number) {}

  private interface Writing {
    void to(CodedOutputStream out) throws IOException;
  }

  private interface Reading<T> {
    T from(CodedInputStream in) throws IOException;
  }

  public static FileStatistics of(long rows, List<ColumnStatistics> columns) {
    return new FileStatistics(
        rows,
        encode(
            out -> {
              for (ColumnStatistics column : columns) {
                out.writeByteArray(COLUMN, encode(column));
              }
            }));
  }

  public static FileStatistics ofBucket(long rows, int fieldId, Bucket bucket) {
    return ofEntry(
        rows,
        BUCKET,
        fieldId,
        out -> {
          out.writeInt32(BUCKETS, bucket.buckets());
          out.writeInt32(NUMBER, bucket.number());
        });
  }

  /** Says that a compaction put a column's values where a layout wants them. */
  public static FileStatistics ofArrangement(long rows, int fieldId, String layout) {
    return ofEntry(rows, ARRANGED, fieldId, out -> out.writeString(LAYOUT, layout));
  }

  /** All that either knows of the file. Protobuf merges messages that follow each other. */
  public FileStatistics plus(FileStatistics more) {
    return new FileStatistics(rows, ArrayUtils.addAll(message, more.message));
  }

  public Optional<ColumnStatistics> column(int fieldId) {
    return find(COLUMN, fieldId, in -> decode(fieldId, in));
  }

  public Optional<Bucket> bucket(int fieldId) {
    return find(
        BUCKET,
        fieldId,
        in -> new Bucket(next(in, BUCKETS).readInt32(), next(in, NUMBER).readInt32()));
  }

  public Optional<String> arrangement(int fieldId) {
    return find(ARRANGED, fieldId, in -> next(in, LAYOUT).readString());
  }

  private static CodedInputStream next(CodedInputStream in, int field) throws IOException {
    if (WireFormat.getTagFieldNumber(in.readTag()) != field) {
      throw new IOException("Field " + field + " is missing");
    }
    return in;
  }

  private static FileStatistics ofEntry(long rows, int kind, int fieldId, Writing rest) {
    return new FileStatistics(
        rows,
        encode(
            out ->
                out.writeByteArray(
                    kind,
                    encode(
                        entry -> {
                          entry.writeInt32(FIELD_ID, fieldId);
                          rest.to(entry);
                        }))));
  }

  /** The first entry of a kind for a field. Each starts with the field's id. */
  private <T> Optional<T> find(int kind, int fieldId, Reading<T> rest) {
    try {
      CodedInputStream in = CodedInputStream.newInstance(message);
      for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
        int outer = in.pushLimit(in.readRawVarint32());
        if (WireFormat.getTagFieldNumber(tag) == kind
            && WireFormat.getTagFieldNumber(in.readTag()) == FIELD_ID
            && in.readInt32() == fieldId) {
          return Optional.of(rest.from(in));
        }
        in.skipRawBytes(in.getBytesUntilLimit());
        in.popLimit(outer);
      }
      return Optional.empty();
    } catch (IOException damaged) {
      return Optional.empty();
    }
  }

  private static ColumnStatistics decode(int fieldId, CodedInputStream in) throws IOException {
    byte[] min = null;
    byte[] max = null;
    long nulls = 0;
    long nans = 0;
    boolean exact = false;
    long longest = ColumnStatistics.UNKNOWN_LENGTH;
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      switch (WireFormat.getTagFieldNumber(tag)) {
        case MIN -> min = in.readByteArray();
        case MAX -> max = in.readByteArray();
        case NULLS -> nulls = in.readInt64();
        case NANS -> nans = in.readInt64();
        case EXACT -> exact = in.readBool();
        case LONGEST -> longest = in.readInt64();
        default -> in.skipField(tag);
      }
    }
    return new ColumnStatistics(fieldId, min, max, nulls, nans, exact, longest);
  }

  private static byte[] encode(ColumnStatistics column) {
    return encode(
        out -> {
          out.writeInt32(FIELD_ID, column.fieldId());
          if (column.min() != null) {
            out.writeByteArray(MIN, column.min());
          }
          if (column.max() != null) {
            out.writeByteArray(MAX, column.max());
          }
          out.writeInt64(NULLS, column.nulls());
          out.writeInt64(NANS, column.nans());
          out.writeBool(EXACT, column.exact());
          if (column.longest() != ColumnStatistics.UNKNOWN_LENGTH) {
            out.writeInt64(LONGEST, column.longest());
          }
        });
  }

  private static byte[] encode(Writing fields) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes, 64);
    Uncheck.run(
        () -> {
          fields.to(out);
          out.flush();
        });
    return bytes.toByteArray();
  }
}
