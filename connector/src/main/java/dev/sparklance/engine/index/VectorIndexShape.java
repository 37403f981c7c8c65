package dev.sparklance.engine.index;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.IndexSegment;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.lance.Dataset;
import org.lance.file.LanceFileReader;
import org.slf4j.LoggerFactory;

/**
 * What a vector index's files say of it, whichever client wrote them.
 *
 * @param partitions the number in its first segment
 * @param step the widest gap between two byte codes in any segment, or 0 unless it is an SQ index
 * @param misread whether it has RQ codes of a newer kind, which lance-core 7 takes for the old
 */
public record VectorIndexShape(int partitions, double step, boolean misread) {
  private static final String OLD_ESTIMATOR = "residual_query";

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
      // The files are in a clone's source, or in an older format. The statistics load the index.
      LoggerFactory.getLogger(VectorIndexShape.class)
          .debug(
              "Cannot read the files of index {}",
              index.name(),
              index.snapshot().table().storage().hiddenIn(e));
      JsonNode segments = IndexInspector.segmentStatistics(index, dataset);
      return of(
          segments.path(0).path("num_partitions").asInt(1),
          segments.findValues("sub_index"),
          // The statistics leave out what lance-core does not know.
          index.definition().type().endsWith("_rq"));
    }
  }

  private static VectorIndexShape fromFooters(IndexEntry index) throws Exception {
    String type = index.definition().type();
    TableRef table = index.snapshot().table();
    String partitionsKey = type.contains("hnsw") ? "lance:hnsw" : "lance:flat";
    int partitions = footer(table, index.segments().get(0), "index.idx", partitionsKey).size();
    List<JsonNode> codes = new ArrayList<>();
    if (type.matches(".*_(sq|rq)")) {
      for (IndexSegment segment : index.segments()) {
        JsonNode storage = footer(table, segment, "auxiliary.idx", "storage_metadata");
        codes.add(IndexDefinition.JSON.readTree(storage.path(0).asText()));
      }
    }
    return of(
        partitions,
        codes,
        codes.stream()
            .anyMatch(
                each -> !each.path("query_estimator").asText(OLD_ESTIMATOR).equals(OLD_ESTIMATOR)));
  }

  private static VectorIndexShape of(int partitions, List<JsonNode> codes, boolean misread) {
    return new VectorIndexShape(
        partitions, codes.stream().mapToDouble(VectorIndexShape::step).max().orElse(0), misread);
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
