package dev.sparklance.engine.index;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.lance.Dataset;
import org.lance.index.IndexCriteria;

/** Works out how an index was built, by whichever client, from what Lance reports of it. */
final class IndexInspector {
  /**
   * The options of other clients' scalar indexes, which their statistics show under the same keys.
   */
  private static final Map<String, List<String>> SIZES =
      Map.of(
          "zonemap",
          List.of("rows_per_zone"),
          "bloom_filter",
          List.of("number_of_items", "probability"),
          "rtree",
          List.of("page_size"));

  private record Key(String index) {}

  private IndexInspector() {}

  static IndexDefinition definition(IndexEntry index) {
    String type = index.segments().get(0).type();
    if (type.equals(IndexDefinition.JSON_INDEX)) {
      return new IndexDefinition(
          index.name(),
          type,
          index.column(),
          Map.of(IndexDefinition.PATH, IndexDetails.pathOf(index.segments().get(0))));
    } else if (!index.isVector() && !index.isText() && !SIZES.containsKey(type)) {
      return new IndexDefinition(index.name(), type, index.column(), Map.of());
    }

    return index
        .snapshot()
        .remember(
            new Key(index.name()),
            "describe an index of",
            dataset ->
                index.isText()
                    ? text(index, dataset)
                    : index.isVector() ? vector(index, dataset) : sized(index, type, dataset));
  }

  private static IndexDefinition sized(IndexEntry index, String type, Dataset dataset) {
    JsonNode statistics = statistics(index, dataset);
    return new IndexDefinition(
        index.name(),
        type,
        index.column(),
        SIZES.getOrDefault(type, List.of()).stream()
            .filter(statistics::has)
            .collect(Collectors.toMap(key -> key, key -> statistics.get(key).numberValue())));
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
      // Older writers left no details.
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
