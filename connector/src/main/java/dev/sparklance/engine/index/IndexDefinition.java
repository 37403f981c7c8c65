package dev.sparklance.engine.index;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.sparklance.engine.Snapshot;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.slf4j.LoggerFactory;

/**
 * All that is needed to build an index again.
 *
 * @param type as CREATE INDEX spells it
 * @param options with Lance's keys; those left out follow from the table
 */
public record IndexDefinition(
    String name, String type, List<String> column, Map<String, Object> options)
    implements Serializable {
  /** Starts the key of a table property that keeps a definition when Lance drops the index. */
  public static final String PROPERTY = "spark.index.";

  public static final String FULL_TEXT = "fts";
  public static final String JSON_INDEX = "json";
  public static final String PATH = "path";
  public static final String METRIC = "metric";
  public static final String PARTITIONS = "num_partitions";
  public static final String SUB_VECTORS = "num_sub_vectors";
  public static final String BITS = "num_bits";
  public static final String NEIGHBOURS = "m";
  public static final String BUILD_BREADTH = "ef_construction";
  public static final String POSITIONS = "with_position";

  static final ObjectMapper JSON =
      JsonMapper.builder().disable(MapperFeature.AUTO_DETECT_IS_GETTERS).build();

  public IndexDefinition {
    column = List.copyOf(column);
    options = Collections.unmodifiableMap(new TreeMap<>(options));
  }

  /** The definitions that a version's properties keep. */
  public static List<IndexDefinition> keptIn(Snapshot snapshot) {
    List<IndexDefinition> kept = new ArrayList<>();
    new TreeMap<>(snapshot.properties())
        .forEach(
            (key, text) -> {
              if (key.startsWith(PROPERTY)) {
                parse(key, text).ifPresent(kept::add);
              }
            });
    return kept;
  }

  public boolean isVector() {
    return type.startsWith("ivf_");
  }

  public boolean isText() {
    return type.equals(FULL_TEXT);
  }

  /**
   * Whether lance-core 7 ranks wrongly through it. It multiplies byte codes as if they had no
   * offset, and a graph of dot products has parts that no search reaches.
   */
  public boolean misranks() {
    return type.matches(".*(_sq|hnsw).*") && metric().equals("dot");
  }

  public String metric() {
    return options.getOrDefault(METRIC, "l2").toString();
  }

  public int number(String option, int fallback) {
    return options.get(option) instanceof Number number ? number.intValue() : fallback;
  }

  public IndexDefinition on(List<String> otherColumn) {
    return new IndexDefinition(name, type, otherColumn, options);
  }

  public IndexDefinition with(String option, Object value) {
    Map<String, Object> changed = new HashMap<>(options);
    changed.put(option, value);
    return new IndexDefinition(name, type, column, changed);
  }

  public String propertyKey() {
    return PROPERTY + name;
  }

  public String propertyValue() {
    return JSON.valueToTree(this).toString();
  }

  /** Anyone can set a property, and a bad one must not stop every write. */
  private static Optional<IndexDefinition> parse(String key, String text) {
    try {
      return Optional.ofNullable(JSON.readValue(text, IndexDefinition.class))
          .filter(
              definition ->
                  definition.type() != null
                      && !definition.column().isEmpty()
                      && definition.propertyKey().equals(key));
    } catch (JsonProcessingException e) {
      LoggerFactory.getLogger(IndexDefinition.class)
          .warn("The property {} defines no index", key, e);
      return Optional.empty();
    }
  }
}
