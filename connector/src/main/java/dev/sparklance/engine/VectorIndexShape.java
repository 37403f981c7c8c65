package dev.sparklance.engine;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.lance.Dataset;
import org.lance.file.LanceFileReader;
import org.slf4j.LoggerFactory;

/**
 * What a vector index's files say of it, whichever client wrote them.
 *
 * @param partitions the number in its first segment
 * @param step the widest gap between two byte codes in any segment, or 0 unless it is an SQ index
 */
public record VectorIndexShape(int partitions, double step) {
  private record Key(String index) {}

  public static VectorIndexShape of(IndexEntry index) {
    return index
        .snapshot()
        .remember(new Key(index.name()), "describe an index of", dataset -> read(index, dataset));
  }

  private static VectorIndexShape read(IndexEntry index, Dataset dataset) {
    try {
      return fromFooters(index);
    } catch (Exception e) {
      // The files are in a clone's source, or in an older format. The statistics are slower, since
      // they spell out every centroid.
      LoggerFactory.getLogger(VectorIndexShape.class)
          .debug(
              "Cannot read the files of index {}",
              index.name(),
              index.snapshot().table().storage().hiddenIn(e));
      JsonNode segments = IndexInspector.segmentStatistics(index, dataset);
      return new VectorIndexShape(
          segments.path(0).path("num_partitions").asInt(1),
          StreamSupport.stream(segments.spliterator(), false)
              .mapToDouble(segment -> step(segment.path("sub_index")))
              .max()
              .orElse(0));
    }
  }

  private static VectorIndexShape fromFooters(IndexEntry index) throws Exception {
    String type = index.definition().type();
    TableRef table = index.snapshot().table();
    String partitionsKey = type.contains("hnsw") ? "lance:hnsw" : "lance:flat";
    int partitions = footer(table, index.segments().get(0), "index.idx", partitionsKey).size();
    double step = 0;
    for (IndexSegment segment : type.endsWith("_sq") ? index.segments() : List.<IndexSegment>of()) {
      String codes = footer(table, segment, "auxiliary.idx", "storage_metadata").path(0).asText();
      step = Math.max(step, step(IndexDefinition.JSON.readTree(codes)));
    }
    return new VectorIndexShape(partitions, step);
  }

  private static double step(JsonNode codes) {
    JsonNode bounds = codes.path("bounds");
    double range = bounds.path("end").asDouble() - bounds.path("start").asDouble();
    // The bounds of a segment without vectors are the wrong way round.
    return Math.max(0, range) / ByteCodes.STEPS;
  }

  private static JsonNode footer(TableRef table, IndexSegment segment, String name, String key)
      throws Exception {
    Location location = table.location().child("_indices/" + segment.id() + "/" + name);
    try (LanceFileReader file = Batches.openFile(table, location)) {
      Map<String, String> metadata = file.schema().getCustomMetadata();
      if (!metadata.containsKey(key)) {
        throw new IOException(name + " has no " + key);
      }
      return IndexDefinition.JSON.readTree(metadata.get(key));
    }
  }
}
