package dev.sparklance.benchmarks.floor;

import dev.sparklance.engine.Native;
import dev.sparklance.schema.Fields;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import org.apache.arrow.vector.LargeVarBinaryVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.ipc.LanceScanner;

/** Arrow batches in memory, which can be read once. */
final class ArrowRows extends ArrowReader {
  private static final int BLOBS_PER_BATCH = 20;

  private final Schema schema;
  private final Deque<ArrowRecordBatch> batches = new ArrayDeque<>();

  private ArrowRows(Schema schema) {
    super(Native.allocator());
    this.schema = schema;
  }

  /** All rows of a scan, which it closes, under its own schema or one with other metadata. */
  static ArrowRows of(LanceScanner scanner, Optional<Schema> schema) throws Exception {
    try (scanner;
        ArrowReader reader = scanner.scanBatches()) {
      ArrowRows rows = new ArrowRows(schema.orElse(reader.getVectorSchemaRoot().getSchema()));

      while (reader.loadNextBatch()) {
        rows.batches.add(new VectorUnloader(reader.getVectorSchemaRoot()).getRecordBatch());
      }
      return rows;
    }
  }

  /** A column of random blobs. The batches share one's memory. */
  static ArrowRows ofBlobs(int count, int bytes) {
    ArrowRows rows = new ArrowRows(new Schema(List.of(Fields.blob("payload", true))));
    try (VectorSchemaRoot batch = VectorSchemaRoot.create(rows.schema, Native.allocator())) {
      StructVector blobs = (StructVector) batch.getVector(0);
      byte[] payload = new byte[bytes];
      for (int row = 0; row < BLOBS_PER_BATCH; row++) {
        new SplittableRandom(row).nextBytes(payload);
        blobs.setIndexDefined(row);
        ((LargeVarBinaryVector) blobs.getChild("data")).setSafe(row, payload);
      }
      batch.setRowCount(BLOBS_PER_BATCH);
      for (int row = 0; row < count; row += BLOBS_PER_BATCH) {
        rows.batches.add(new VectorUnloader(batch).getRecordBatch());
      }
    }
    return rows;
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    prepareLoadNextBatch();
    if (batches.isEmpty()) {
      return false;
    }
    try (ArrowRecordBatch batch = batches.remove()) {
      new VectorLoader(getVectorSchemaRoot()).load(batch);
    }
    return true;
  }

  @Override
  public long bytesRead() {
    return 0;
  }

  @Override
  protected void closeReadSource() {}

  @Override
  protected Schema readSchema() {
    return schema;
  }
}
