package dev.sparklance.engine.index;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.lance.Dataset;
import org.lance.index.IndexCriteria;

/** Works out how an index was built, by whichever client, from what Lance reports of it. */
final class IndexInspector {
  private record Key(String index) {}

  private IndexInspector() {}

  static IndexDefinition definition(IndexEntry index) {
    if (!index.isVector() && !index.isText()) {
      return new IndexDefinition(
          index.name(), index.segments().get(0).type(), index.column(), Map.of());
    }
    return index
        .snapshot()
        .remember(
            new Key(index.name()),
            "describe an index of",
            dataset -> index.isText() ? text(index, dataset) : vector(index, dataset));
  }

  /** The centres of a vector index's partitions, end to end. */
  static float[] centroids(IndexEntry index) {
    JsonNode centroids =
        index
            .snapshot()
            .call("describe an index of", dataset -> statistics(index, dataset))
            .path("centroids");
    int dimension = centroids.path(0).size();
    float[] values = new float[centroids.size() * dimension];
    for (int i = 0; i < values.length; i++) {
      values[i] = centroids.get(i / dimension).get(i % dimension).floatValue();
    }
    return values;
  }

  private static IndexDefinition text(IndexEntry index, Dataset dataset) {
    Map<String, Object> options = new HashMap<>();
    Map<?, ?> reported =
        IndexDefinition.JSON.convertValue(statistics(index, dataset).get("params"), Map.class);
    reported.forEach(
        (key, value) -> {
          if (value != null) {
            options.put(key.toString(), value);
          }
        });
    return new IndexDefinition(index.name(), IndexDefinition.FULL_TEXT, index.column(), options);
  }

  private static IndexDefinition vector(IndexEntry index, Dataset dataset) {
    JsonNode details = details(index, dataset);
    JsonNode compression = details.path("compression");
    JsonNode graph = details.path("hnsw");
    String type =
        (graph.isObject() ? "ivf_hnsw_" : "ivf_") + compression.path("type").asText("flat");
    if (!details.has("metric_type")) {
      // Older writers left no details. The statistics are slower, since they spell out every
      // centroid.
      details = statistics(index, dataset);
      compression = details.path("sub_index");
      type = details.path("index_type").asText().toLowerCase(Locale.ROOT);
    }
    Map<String, Object> options = new HashMap<>();
    options.put(
        IndexDefinition.METRIC, details.path("metric_type").asText().toLowerCase(Locale.ROOT));
    Map.of(
            IndexDefinition.SUB_VECTORS, compression.path("num_sub_vectors"),
            IndexDefinition.BITS, compression.path("num_bits"),
            IndexDefinition.NEIGHBOURS, graph.path("max_connections"),
            IndexDefinition.BUILD_BREADTH, graph.path("construction_ef"))
        .forEach(
            (key, value) -> {
              if (value.isInt()) {
                options.put(key, value.intValue());
              }
            });
    return new IndexDefinition(index.name(), type, index.column(), options);
  }

  private static JsonNode details(IndexEntry index, Dataset dataset) {
    try {
      return IndexDefinition.JSON.readTree(
          dataset
              .describeIndices(new IndexCriteria.Builder().hasName(index.name()).build())
              .get(0)
              .getDetailsJson());
    } catch (IOException | RuntimeException fromAnOldWriter) {
      return IndexDefinition.JSON.createObjectNode();
    }
  }

  /** An array with the statistics of each segment. */
  static JsonNode segmentStatistics(IndexEntry index, Dataset dataset) {
    JsonNode all = IndexDefinition.JSON.valueToTree(dataset.getIndexStatistics(index.name()));
    return all.path("indices");
  }

  private static JsonNode statistics(IndexEntry index, Dataset dataset) {
    return segmentStatistics(index, dataset).path(0);
  }
}
