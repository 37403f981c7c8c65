package dev.sparklance.layout;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sparklance.error.Refusal;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.LanceTypeNames;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.table.TableMetadata;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * Keeps a layout in two table properties, as JSON. Each entry has its column's id, and also its
 * name and type, since another client's cast or overwrite numbers the fields anew.
 */
public final class StoredLayout {

  public static final String PARTITIONING = "spark.partitioning";
  public static final String CLUSTERING = "spark.clustering";

  /** Lance's own mark of a clustering key. It can never be removed, so we only follow it. */
  private static final String LANCE_CLUSTERING = "lance-schema:unenforced-clustering-key:position";

  private static final ObjectMapper JSON = new ObjectMapper();

  private StoredLayout() {}

  /** Leaves out any part whose column another client has dropped. */
  public static Layout of(TableMetadata table) {
    TableSchema schema = table.schema();
    return new Layout(
        entries(table, PARTITIONING).stream()
            .flatMap(entry -> partitionField(schema, entry).stream())
            .toList(),
        table.properties().containsKey(CLUSTERING)
            ? entries(table, CLUSTERING).stream()
                .flatMap(entry -> column(schema, entry).stream())
                .toList()
            : lanceClustering(schema));
  }

  /**
   * For a statement that removes partitions, which would remove more rows if a part were left out.
   */
  public static Layout whole(TableMetadata table) {
    Layout layout = of(table);
    if (layout.partitioning().size() < entries(table, PARTITIONING).size()) {
      throw Refusal.schemaMismatch(
          "it has lost a column of its partitioning, %s. Call set_partitioning."
              .formatted(table.properties().get(PARTITIONING)));
    }
    return layout;
  }

  public static Map<String, String> properties(Layout layout, TableSchema schema) {
    Map<String, String> properties = new HashMap<>();
    if (layout.isPartitioned()) {
      properties.put(
          PARTITIONING,
          JSON.createArrayNode()
              .addAll(
                  layout.partitioning().stream()
                      .map(
                          field ->
                              entry(schema, field.column())
                                  .put("transform", field.kind().toString())
                                  .put("buckets", field.buckets()))
                      .toList())
              .toString());
    }
    if (!layout.clustering().isEmpty() || !lanceClustering(schema).isEmpty()) {
      properties.put(
          CLUSTERING,
          JSON.createArrayNode()
              .addAll(layout.clustering().stream().map(path -> entry(schema, path)).toList())
              .toString());
    }
    return properties;
  }

  /** What gives a table a layout, once it has {@code schema}. An empty value removes its key. */
  public static Map<String, Optional<String>> changes(
      TableMetadata table, Layout layout, TableSchema schema) {
    Map<String, String> wanted = properties(layout, schema);
    return Stream.of(PARTITIONING, CLUSTERING)
        .filter(key -> !Objects.equals(wanted.get(key), table.properties().get(key)))
        .collect(Collectors.toMap(key -> key, key -> Optional.ofNullable(wanted.get(key))));
  }

  /**
   * What keeps a table's layout on its columns through a change of schema. Refuses one that would
   * break it.
   */
  public static Map<String, Optional<String>> following(TableMetadata table, TableSchema after) {
    Layout before = of(table);
    if (before.isEmpty()) {
      return Map.of();
    }
    UnaryOperator<List<String>> moved =
        path ->
            after
                .pathOf(Fields.id(table.schema().find(path).orElseThrow()))
                .or(() -> after.find(path).map(unused -> path))
                .orElseThrow(
                    () ->
                        Refusal.schemaMismatch(
                            "column '%s' cannot be dropped, as the table is %s. Change that first, with set_partitioning or ALTER TABLE ... CLUSTER BY."
                                .formatted(String.join(".", path), before)));
    Layout layout =
        new Layout(
            before.partitioning().stream()
                .map(field -> field.on(moved.apply(field.column())))
                .toList(),
            before.clustering().stream().map(moved).toList());
    Map<String, Optional<String>> changes =
        new HashMap<>(changes(table, layout.resolvedIn(after), after));
    if (before.partitioning().size() < entries(table, PARTITIONING).size()) {
      changes.remove(PARTITIONING);
    }
    return changes;
  }

  public static void refuseProperty(String key) {
    if (key.equals(PARTITIONING) || key.equals(CLUSTERING)) {
      throw Refusal.invalidOption(
          "'%s' cannot be given as a property. Call set_partitioning, or use ALTER TABLE ... CLUSTER BY."
              .formatted(key));
    }
  }

  private static ObjectNode entry(TableSchema schema, List<String> path) {
    Field field = schema.find(path).orElseThrow();
    ObjectNode entry =
        JSON.createObjectNode()
            .put("field", Fields.id(field))
            .put("type", LanceTypeNames.describe(field).toString());
    path.forEach(entry.putArray("column")::add);
    return entry;
  }

  private static List<JsonNode> entries(TableMetadata table, String key) {
    String text = table.properties().get(key);
    try {
      return text == null ? List.of() : IteratorUtils.toList(JSON.readTree(text).elements());
    } catch (JsonProcessingException e) {
      return List.of(JSON.missingNode());
    }
  }

  private static Optional<PartitionField> partitionField(TableSchema schema, JsonNode entry) {
    return PartitionField.Kind.named(entry.path("transform").asText())
        .flatMap(
            kind ->
                column(schema, entry)
                    .map(path -> new PartitionField(kind, path, entry.path("buckets").asInt())))
        .filter(field -> LayoutColumns.suits(schema, field));
  }

  /**
   * The column of that name or else, as after another client's rename, the one with that id and
   * type.
   */
  private static Optional<List<String>> column(TableSchema schema, JsonNode entry) {
    List<String> name =
        IteratorUtils.toList(entry.path("column").elements()).stream()
            .map(JsonNode::asText)
            .toList();
    return Optional.of(name)
        .filter(path -> !path.isEmpty() && schema.find(path).isPresent())
        .or(
            () ->
                schema
                    .pathOf(entry.path("field").asInt(Integer.MIN_VALUE))
                    .filter(
                        path ->
                            schema
                                .find(path)
                                .filter(
                                    field ->
                                        LanceTypeNames.describe(field)
                                            .toString()
                                            .equals(entry.path("type").asText()))
                                .isPresent()))
        .filter(path -> LayoutColumns.isOrderable(schema, path));
  }

  private static List<List<String>> lanceClustering(TableSchema schema) {
    return schema
        .flatten()
        .filter(field -> field.getMetadata().containsKey(LANCE_CLUSTERING))
        .sorted(
            Comparator.comparingInt(
                field -> NumberUtils.toInt(field.getMetadata().get(LANCE_CLUSTERING))))
        .flatMap(field -> schema.pathOf(Fields.id(field)).stream())
        .filter(path -> LayoutColumns.isOrderable(schema, path))
        .toList();
  }
}
