package dev.sparklance.index;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexDefinition;
import dev.sparklance.engine.index.VectorField;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.ValueType;
import dev.sparklance.schema.Fields;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.ColumnNames;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.connector.catalog.index.SupportsIndex;
import org.apache.spark.sql.connector.expressions.NamedReference;

/** Turns what CREATE INDEX was given into a definition, or says what is wrong with it. */
public final class IndexRequest {
  private static final ValueType<String> TYPES =
      ValueType.oneOf(
          "btree",
          "bitmap",
          "label_list",
          "ngram",
          "json",
          "fts",
          "ivf_flat",
          "ivf_pq",
          "ivf_sq",
          "ivf_rq",
          "ivf_hnsw_flat",
          "ivf_hnsw_sq");
  private static final Map<String, String> ALIASES =
      Map.of(
          "inverted",
          "fts",
          "distance_type",
          IndexDefinition.METRIC,
          "metric_type",
          IndexDefinition.METRIC);
  private static final ValueType<String> LANGUAGES =
      ValueType.oneOf(
              "english",
              "arabic",
              "danish",
              "dutch",
              "finnish",
              "french",
              "german",
              "greek",
              "hungarian",
              "italian",
              "norwegian",
              "portuguese",
              "romanian",
              "russian",
              "spanish",
              "swedish",
              "tamil",
              "turkish")
          .map(org.apache.commons.lang3.StringUtils::capitalize);

  /** Stop words are kept, or a phrase such as "to be" could not be found. */
  private static final Map<String, Object> TEXT_DEFAULTS =
      Map.of(
          "base_tokenizer",
          "simple",
          "language",
          "English",
          IndexDefinition.POSITIONS,
          true,
          "remove_stop_words",
          false,
          "max_token_length",
          40);

  private IndexRequest() {}

  /** The full-text index that CREATE INDEX makes when it is given no options. */
  public static IndexDefinition plainText(String column) {
    return new IndexDefinition(column, IndexDefinition.FULL_TEXT, List.of(column), TEXT_DEFAULTS);
  }

  static IndexDefinition define(
      Snapshot snapshot, String name, NamedReference[] columns, Map<String, String> given) {
    TableRef table = snapshot.table();
    if (name.isBlank() || name.startsWith("__") || !ColumnNames.isAddressable(name)) {
      throw Refusal.invalidArgument(
          table,
          "an index cannot be named '%s'. Start its name with a letter, and use no emoji or backtick."
              .formatted(name));
    }
    if (columns.length != 1) {
      throw Refusal.invalidArgument(
          table,
          "index '%s' names the columns %s, but an index has one. Create one for each."
              .formatted(name, List.of(columns)));
    }
    List<String> column = IndexColumns.resolve(snapshot, List.of(columns[0].fieldNames()));
    Field field = snapshot.schema().find(column).orElseThrow();
    Optional<VectorField> vector = VectorField.of(field);
    boolean holdsBits = vector.isPresent() && VectorField.holdsBytes(field);
    Map<String, String> typed = new TreeMap<>();
    given.forEach((key, value) -> typed.put(canonical(key), value));
    String using =
        Objects.requireNonNullElse(
            typed.remove(SupportsIndex.PROP_TYPE),
            holdsBits ? "ivf_flat" : vector.isPresent() ? "ivf_sq" : defaultType(field));
    String type =
        parse(
            table,
            "the index type",
            TYPES,
            using.equalsIgnoreCase("inverted") ? canonical(using) : using);

    Map<String, Object> options =
        new HashMap<>(type.equals(IndexDefinition.FULL_TEXT) ? TEXT_DEFAULTS : Map.of());
    if (type.startsWith("ivf_")) {
      vector.ifPresent(
          each ->
              options.put(IndexDefinition.METRIC, holdsBits ? "hamming" : each.defaultMetric()));
    }
    Map<String, ValueType<?>> known = optionsOf(type);
    typed.forEach(
        (key, text) -> {
          ValueType<?> values = known.get(key);
          if (values == null) {
            throw Refusal.invalidOption(
                table,
                "a %s index has no option '%s'. %s"
                    .formatted(
                        type,
                        key,
                        known.isEmpty()
                            ? "Give it none."
                            : "Its options are " + known.keySet() + "."));
          }
          options.put(key, parse(table, "the index option '%s'".formatted(key), values, text));
        });
    IndexDefinition index = new IndexDefinition(name, type, column, options);
    if (index.number("min_ngram_length", 3) > index.number("max_ngram_length", 3)) {
      throw Refusal.invalidOption(
          table, "min_ngram_length is above max_ngram_length. Both are 3 unless they are given.");
    }
    IndexColumns.requireSuited(snapshot, index);
    return index;
  }

  private static String defaultType(Field field) {
    return Fields.isJson(field)
        ? IndexDefinition.JSON_INDEX
        : Fields.isList(field) ? "label_list" : "btree";
  }

  private static Map<String, ValueType<?>> optionsOf(String type) {
    Map<String, ValueType<?>> options = new TreeMap<>();
    if (type.equals(IndexDefinition.JSON_INDEX)) {
      options.put(IndexDefinition.PATH, ValueType.TEXT);
    }
    if (type.equals(IndexDefinition.FULL_TEXT)) {
      options.put("base_tokenizer", ValueType.oneOf("simple", "whitespace", "raw", "ngram"));
      options.put("language", LANGUAGES);
      Stream.of(
              IndexDefinition.POSITIONS,
              "lower_case",
              "stem",
              "remove_stop_words",
              "ascii_folding",
              "prefix_only")
          .forEach(key -> options.put(key, ValueType.FLAG));
      Stream.of("max_token_length", "min_ngram_length", "max_ngram_length")
          .forEach(key -> options.put(key, ValueType.between(1, 1 << 16)));
    }
    if (type.startsWith("ivf_")) {
      options.put(IndexDefinition.METRIC, ValueType.oneOf("l2", "cosine", "dot", "hamming"));
      options.put(IndexDefinition.PARTITIONS, ValueType.between(1, 1 << 20));
    }
    if (type.endsWith("_pq")) {
      options.put(IndexDefinition.SUB_VECTORS, ValueType.COUNT);
    }
    if (type.contains("hnsw")) {
      options.put(IndexDefinition.NEIGHBOURS, ValueType.between(4, 256));
      options.put(IndexDefinition.BUILD_BREADTH, ValueType.between(4, 10_000));
    }
    return options;
  }

  private static String canonical(String key) {
    String lower = key.toLowerCase(Locale.ROOT);
    return ALIASES.getOrDefault(lower, lower);
  }

  private static <T> T parse(TableRef table, String what, ValueType<T> values, String text) {
    try {
      return values.parser().apply(text);
    } catch (IllegalArgumentException e) {
      throw Refusal.invalidOption(
          table, "%s cannot be '%s'. Give %s.".formatted(what, text, values.expected()));
    }
  }
}
