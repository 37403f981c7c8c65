package dev.sparklance.write.column;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sparklance.engine.file.Blob;
import dev.sparklance.engine.file.ExternalBlobs;
import dev.sparklance.engine.workaround.BlobLayout;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.storage.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** A blob column: descriptors here, and payloads in the batch's pack. */
final class BlobWriter extends ColumnWriter {
  private final ColumnWriter[] descriptor;
  private final BlobPack pack;
  private final Options options;
  private final boolean givenAsUris;

  BlobWriter(Target target) {
    super(target);
    descriptor =
        BlobLayout.DESCRIPTOR.stream()
            .map(
                field ->
                    ColumnWriters.of(
                        target.child(
                            field,
                            field.getType() instanceof ArrowType.Int
                                ? DataTypes.LongType
                                : DataTypes.StringType,
                            field.getName())))
            .toArray(ColumnWriter[]::new);
    pack = target.batch().pack;
    options = target.batch().files.options();
    givenAsUris = BlobUris.names(options, target.path());
  }

  @Override
  void writeValue(SpecializedGetters row, int ordinal) {
    long start = pack.position();
    if (target.source() instanceof StructType verbatim) {
      copy(row.getStruct(ordinal, verbatim.size()));
    } else if (givenAsUris) {
      fromUri(
          target.source() instanceof StringType
              ? row.getUTF8String(ordinal).toString()
              : new String(row.getBinary(ordinal), UTF_8));
    } else {
      pack.add(bytesOf(row, ordinal));
      describePayload(start);
    }
  }

  /** A reference stays a reference. */
  private void copy(InternalRow blob) {
    long start = pack.position();
    if (!blob.isNullAt(4)) {
      describe(
          BlobLayout.EXTERNAL,
          blob.getLong(1),
          blob.getLong(2),
          blob.getLong(3),
          blob.getUTF8String(4));
      return;
    }
    ArrayData pieces = blob.getArray(0);
    pack.reserve(blob.getLong(2));
    for (int i = 0; i < pieces.numElements(); i++) {
      pack.add(bytesOf(pieces, i));
    }
    describePayload(start);
  }

  private void fromUri(String uri) {
    Location location;
    try {
      location = BlobUris.parse(uri);
    } catch (IllegalArgumentException e) {
      throw target.refusal(
          "this URI", String.valueOf(e.getMessage()) + ": " + Location.hideLogin(uri));
    }
    if (options.get(Settings.EXTERNAL_BLOB_MODE).equals("ingest")) {
      ingest(location);
    } else if (!options.get(Settings.ALLOW_EXTERNAL_BLOBS)) {
      throw target.refusal(
          "a reference to " + location,
          "it is outside the table. Set allow_external_blob_outside_bases=true to refer to it, or"
              + " external_blob_mode=ingest to copy it in");
    } else if (location.isLocal() && !Files.isRegularFile(location.localPath())) {
      throw target.refusal("a reference to " + location, "there is no such file. Correct the URI");
    } else {
      describe(BlobLayout.EXTERNAL, 0, 0, 0, UTF8String.fromString(BlobUris.url(location)));
    }
  }

  private void ingest(Location location) {
    long start = pack.position();
    try (Blob source = ExternalBlobs.open(location, target.batch().files.table().storage())) {
      if (source.size() > OffHeapBuffer.MAX_BYTES - RowBuffer.STORE_BATCH_BYTES * 2) {
        throw target.refusal(
            location,
            "it has %d bytes, and at most 2 GB can be copied in. Refer to it instead"
                .formatted(source.size()));
      }
      pack.reserve(source.size());
      for (int i = 0; i < source.pieces(); i++) {
        pack.add(UTF8String.fromBytes(source.piece(i)));
      }
    } catch (IOException e) {
      throw target.refusal(
          location, "it cannot be read (%s). Correct the URI or the storage options".formatted(e));
    }
    describePayload(start);
  }

  private void describePayload(long start) {
    long size = pack.position() - start;
    if (size == 0) {
      describe(BlobLayout.INLINE, 0, 0, 0, UTF8String.EMPTY_UTF8);
    } else {
      describe(BlobLayout.PACKED, start, size, BlobLayout.PACK_ID, UTF8String.EMPTY_UTF8);
    }
  }

  private void describe(long kind, long position, long size, long id, UTF8String uri) {
    InternalRow values = new GenericInternalRow(new Object[] {kind, position, size, id, uri});
    for (int i = 0; i < descriptor.length; i++) {
      descriptor[i].write(values, i);
    }
  }

  @Override
  void writeFiller() {
    Arrays.stream(descriptor).forEach(field -> field.writeFillers(1));
  }

  @Override
  void drainValues() {
    Arrays.stream(descriptor).forEach(ColumnWriter::drain);
  }
}
