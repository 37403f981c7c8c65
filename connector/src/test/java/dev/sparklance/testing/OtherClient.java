package dev.sparklance.testing;

import dev.sparklance.engine.Native;
import dev.sparklance.schema.Fields;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.impl.UnionListWriter;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;
import org.lance.cleanup.CleanupPolicy;
import org.lance.index.DistanceType;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;
import org.lance.index.vector.VectorIndexParams;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;
import org.lance.merge.MergeInsertParams;

/** Does to a table what Python or Node would, straight through lance-core. */
public final class OtherClient {
  private OtherClient() {}

  public static Dataset open(String path) {
    return Dataset.open().allocator(Native.allocator()).uri(path).build();
  }

  public static <T> T ask(String path, Function<Dataset, T> question) {
    try (Dataset dataset = open(path)) {
      return question.apply(dataset);
    }
  }

  public static void change(String path, Consumer<Dataset> change) {
    ask(
        path,
        dataset -> {
          change.accept(dataset);
          return path;
        });
  }

  public static void create(String path, Map<String, String> metadata, Field... fields) {
    create(path, new Schema(List.of(fields), metadata), "2.2");
  }

  public static void create(String path, Schema schema, String format) {
    Dataset.write()
        .allocator(Native.allocator())
        .uri(path)
        .schema(schema)
        .dataStorageVersion(format)
        .execute()
        .close();
  }

  public static Schema schema(String path) {
    return ask(path, Dataset::getSchema);
  }

  public static void index(String path, String column, IndexType type) {
    IndexParams.Builder params = IndexParams.builder();
    switch (type) {
      case IVF_FLAT -> params.setVectorIndexParams(VectorIndexParams.ivfFlat(2, DistanceType.L2));
      case INVERTED ->
          params.setScalarIndexParams(
              ScalarIndexParams.create(
                  "inverted", "{\"base_tokenizer\": \"simple\", \"language\": \"English\"}"));
      default ->
          params.setScalarIndexParams(
              ScalarIndexParams.create(
                  type.name().toLowerCase(Locale.ROOT).replace("bloom_", "bloom")));
    }
    change(
        path,
        dataset ->
            dataset.createIndex(
                IndexOptions.builder(List.of(column), type, params.build())
                    .withIndexName(column + "_idx")
                    .replace(true)
                    .build()));
  }

  public static void compact(String path) {
    change(path, Dataset::compact);
  }

  /** Removes every version but the latest. */
  public static void cleanUp(String path) {
    change(
        path,
        dataset ->
            dataset.cleanupWithPolicy(
                CleanupPolicy.builder().withBeforeVersion(dataset.version()).build()));
  }

  /** One column of a scan, as text. */
  public static List<String> column(String path, String column, ScanOptions.Builder options) {
    return ask(
        path,
        dataset -> {
          List<String> values = new ArrayList<>();
          try (LanceScanner scanner = dataset.newScan(options.columns(List.of(column)).build());
              ArrowReader reader = scanner.scanBatches()) {
            while (reader.loadNextBatch()) {
              FieldVector vector = reader.getVectorSchemaRoot().getVector(column);
              IntStream.range(0, vector.getValueCount())
                  .forEach(row -> values.add(String.valueOf(vector.getObject(row))));
            }
          } catch (Exception e) {
            throw new IllegalStateException(e);
          }
          return values;
        });
  }

  /** Writes ids and a list {@code x} of each id three times, with one run of NULL lists. */
  public static void writeListsWithNulls(String path, int rows, int first, int nulls)
      throws IOException {
    ArrowType integer = new ArrowType.Int(32, true);
    Schema schema =
        new Schema(
            List.of(
                Fields.of("id", integer, true),
                Fields.of("x", ArrowType.List.INSTANCE, true, Fields.of("item", integer, true))));
    try (VectorSchemaRoot root = VectorSchemaRoot.create(schema, Native.allocator())) {
      UnionListWriter lists = ((ListVector) root.getVector("x")).getWriter();
      for (int id = 0; id < rows; id++) {
        ((IntVector) root.getVector("id")).setSafe(id, id);
        if (id < first || id >= first + nulls) {
          lists.setPosition(id);
          lists.startList();
          List.of(id, id, id).forEach(lists::writeInt);
          lists.endList();
        }
      }
      root.setRowCount(rows);
      write(path, root, "2.1");
    }
  }

  public static void write(String path, VectorSchemaRoot rows, String format) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ArrowStreamWriter out = new ArrowStreamWriter(rows, null, bytes)) {
      out.writeBatch();
    }
    try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(Native.allocator())) {
      Data.exportArrayStream(
          Native.allocator(),
          new ArrowStreamReader(new ByteArrayInputStream(bytes.toByteArray()), Native.allocator()),
          stream);
      Dataset.write().allocator(Native.allocator()).stream(stream)
          .uri(path)
          .dataStorageVersion(format)
          .execute()
          .close();
    }
  }

  /** Updates the rows that another table has too, by their {@code id}. */
  public static void upsert(String path, String source) throws Exception {
    try (Dataset changes = open(source);
        LanceScanner scanner = changes.newScan();
        ArrowArrayStream rows = ArrowArrayStream.allocateNew(Native.allocator())) {
      Data.exportArrayStream(Native.allocator(), scanner.scanBatches(), rows);
      change(
          path,
          table ->
              table
                  .mergeInsert(new MergeInsertParams(List.of("id")).withMatchedUpdateAll(), rows)
                  .dataset()
                  .close());
    }
  }
}
