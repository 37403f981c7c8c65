package dev.sparklance.benchmarks.search;

import dev.sparklance.engine.Native;
import dev.sparklance.engine.workaround.GraphParams;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.lance.Dataset;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.vector.HnswBuildParams;
import org.lance.index.vector.IvfBuildParams;
import org.lance.index.vector.PQBuildParams;
import org.lance.index.vector.RQBuildParams;
import org.lance.index.vector.SQBuildParams;
import org.lance.index.vector.VectorIndexParams;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/** Builds and searches a vector index as a Lance client on one machine does. */
final class OneProcessIndex implements AutoCloseable {
  private static final int REFINE_FACTOR = 2;

  private final Dataset table;

  OneProcessIndex(String path) {
    table = Dataset.open().allocator(Native.allocator()).uri(path).build();
  }

  /** Trains and builds with lance-core's defaults, but for the sizes. */
  void index(String type, int partitions, int subVectors) {
    VectorIndexParams.Builder builder =
        new VectorIndexParams.Builder(
            new IvfBuildParams.Builder().setNumPartitions(partitions).build());
    if (type.endsWith("_pq")) {
      builder.setPqParams(new PQBuildParams.Builder().setNumSubVectors(subVectors).build());
    } else if (type.endsWith("_sq")) {
      builder.setSqParams(new SQBuildParams.Builder().build());
    } else if (type.endsWith("_rq")) {
      builder.setRqParams(new RQBuildParams.Builder().build());
    }
    VectorIndexParams params =
        type.contains("hnsw")
            ? GraphParams.with(builder.build(), new HnswBuildParams.Builder().build())
            : builder.build();
    table.createIndex(
        IndexOptions.builder(
                List.of("v"),
                IndexType.VECTOR,
                IndexParams.builder().setVectorIndexParams(params).build())
            .withIndexName("near")
            .build());
  }

  /** The ids of the ten nearest rows. */
  List<Row> search(float[] query, int nprobes) {
    Query nearest =
        new Query.Builder()
            .setColumn("v")
            .setKey(query)
            .setK(10)
            .setNprobes(nprobes)
            .setRefineFactor(REFINE_FACTOR)
            .setUseIndex(true)
            .build();
    List<Row> ids = new ArrayList<>();
    try (LanceScanner scanner =
            table.newScan(
                new ScanOptions.Builder()
                    .columns(List.of("id", "_distance"))
                    .nearest(nearest)
                    .build());
        ArrowReader batches = scanner.scanBatches()) {
      while (batches.loadNextBatch()) {
        FieldVector column = batches.getVectorSchemaRoot().getVector("id");
        IntStream.range(0, column.getValueCount())
            .forEach(row -> ids.add(RowFactory.create(column.getObject(row))));
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
    return ids;
  }

  @Override
  public void close() {
    table.close();
  }
}
