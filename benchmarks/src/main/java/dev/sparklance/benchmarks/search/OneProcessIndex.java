package dev.sparklance.benchmarks.search;

import dev.sparklance.engine.Native;
import java.util.List;
import org.lance.Dataset;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.vector.HnswBuildParams;
import org.lance.index.vector.IvfBuildParams;
import org.lance.index.vector.PQBuildParams;
import org.lance.index.vector.SQBuildParams;
import org.lance.index.vector.VectorIndexParams;

/** Builds a vector index as a Lance client on one machine does, training and all. */
final class OneProcessIndex {
  private OneProcessIndex() {}

  static void build(String path, String type, int partitions, int subVectors) {
    VectorIndexParams.Builder params =
        new VectorIndexParams.Builder(
            new IvfBuildParams.Builder().setNumPartitions(partitions).build());
    if (type.endsWith("_pq")) {
      params.setPqParams(new PQBuildParams.Builder().setNumSubVectors(subVectors).build());
    }
    if (type.endsWith("_sq")) {
      params.setSqParams(new SQBuildParams.Builder().build());
    }
    if (type.contains("hnsw")) {
      params.setHnswParams(new HnswBuildParams.Builder().build());
    }
    try (Dataset dataset = Dataset.open().allocator(Native.allocator()).uri(path).build()) {
      dataset.createIndex(
          IndexOptions.builder(
                  List.of("v"),
                  IndexType.VECTOR,
                  IndexParams.builder().setVectorIndexParams(params.build()).build())
              .withIndexName("near")
              .build());
    }
  }
}
