package dev.sparklance.engine.file;

import dev.sparklance.engine.Native;
import dev.sparklance.engine.workaround.page.BatchSlice;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Presents batches that we filled as the stream which lance-core's writers pull from. */
public final class BatchFeed extends ArrowReader {
  private final Schema schema;
  private final Supplier<Optional<FilledBatch>> batches;

  private @Nullable VectorSchemaRoot root;

  /** Keeps the spare slots of a {@link BatchSlice}, which setting the row count would drop. */
  private static final class Untrimmed extends VectorSchemaRoot {
    private int rows;

    Untrimmed(VectorSchemaRoot vectors) {
      super(vectors.getSchema(), vectors.getFieldVectors(), 0);
    }

    @Override
    public void setRowCount(int count) {
      rows = count;
    }

    @Override
    public int getRowCount() {
      return rows;
    }
  }

  private BatchFeed(Schema schema, Supplier<Optional<FilledBatch>> batches) {
    super(Native.allocator());
    this.schema = schema;
    this.batches = batches;
  }

  /** Runs {@code consumer} on a stream of the batches, which ends at the first empty answer. */
  public static <T> T feed(
      Schema schema,
      Supplier<Optional<FilledBatch>> batches,
      Function<ArrowArrayStream, T> consumer) {
    try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(Native.allocator())) {
      Data.exportArrayStream(Native.allocator(), new BatchFeed(schema, batches), stream);
      return consumer.apply(stream);
    }
  }

  @Override
  public VectorSchemaRoot getVectorSchemaRoot() throws IOException {
    if (root == null) {
      root = new Untrimmed(super.getVectorSchemaRoot());
    }
    return root;
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    getVectorSchemaRoot().clear();
    Optional<FilledBatch> next = batches.get();
    if (next.isEmpty()) {
      return false;
    }
    try (FilledBatch batch = next.get()) {
      new VectorLoader(getVectorSchemaRoot()).load(batch.rows());
      batch
          .dictionaries()
          .forEach(
              (id, values) ->
                  new VectorLoader(VectorSchemaRoot.of(lookup(id).getVector())).load(values));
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
