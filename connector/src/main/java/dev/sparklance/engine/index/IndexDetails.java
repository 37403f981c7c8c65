package dev.sparklance.engine.index;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.format.Protobuf;
import dev.sparklance.schema.Fields;
import dev.sparklance.table.IndexSegment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.lance.index.vector.HnswBuildParams;
import org.sparkproject.spark_core.protobuf.ByteString;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/** The message in a manifest that says what type an index has, and how it was built. */
final class IndexDetails {
  private static final int TYPE_URL = 1;
  private static final int VALUE = 2;
  private static final int JSON_PATH = 1;
  private static final int JSON_TARGET = 2;
  private static final int METRIC = 1;
  private static final int GRAPH = 3;
  private static final List<String> METRICS = List.of("l2", "cosine", "dot", "hamming");

  /** The field of a vector index's message for each way to store vectors. */
  private static final Map<String, Integer> ENCODINGS =
      Map.of("pq", 4, "sq", 5, "rq", 6, "flat", 8);

  /** The name of each type's message, less "IndexDetails". */
  private static final Map<String, String> MESSAGES =
      Map.of(
          "btree", "table.BTree",
          "bitmap", "table.Bitmap",
          "label_list", "table.LabelList",
          "inverted", "table.Inverted",
          "ngram", "table.NGram",
          "zonemap", "table.ZoneMap",
          "bloom_filter", "index.pb.BloomFilter",
          "rtree", "index.pb.RTree",
          "json", "index.pb.Json",
          "vector", "index.pb.Vector");

  /** The formats that lance-core 7 writes, where they are not 0. */
  private static final Map<String, Integer> FORMATS =
      Map.of("label_list", 1, "vector", 1, "ivf_rq", 2);

  private IndexDetails() {}

  /** Lance has moved some messages to another package, so only their own names count. */
  static String typeOf(byte[] details) {
    String name = lastPart(Protobuf.text(parse(details), TYPE_URL));
    return MESSAGES.keySet().stream()
        .filter(type -> lastPart(url(type)).equalsIgnoreCase(name))
        .findFirst()
        .orElse(IndexSegment.UNKNOWN);
  }

  static String pathOf(IndexSegment json) {
    UnknownFieldSet details = parse(Base64.getDecoder().decode(json.details()));
    return Protobuf.text(parse(Protobuf.bytes(details, VALUE).toByteArray()), JSON_PATH);
  }

  /** The record of a segment whose files lance-core has not described. */
  static IndexSegment describe(
      Snapshot snapshot, IndexDefinition index, UUID id, Collection<Integer> fragments) {
    String type = index.isVector() ? "vector" : index.type();
    UnknownFieldSet details = text(TYPE_URL, url(type));
    if (index.isVector()) {
      details = Protobuf.with(details, VALUE, ofVectors(index));
    } else if (type.equals(IndexDefinition.JSON_INDEX)) {
      details =
          Protobuf.with(
              details,
              VALUE,
              Protobuf.with(
                  text(JSON_PATH, JsonKeys.pathOf(index)),
                  JSON_TARGET,
                  text(TYPE_URL, url("btree"))));
    }
    return new IndexSegment(
        index.name(),
        type,
        List.of(Fields.id(snapshot.schema().find(index.column()).orElseThrow())),
        Set.copyOf(fragments),
        id,
        snapshot.version(),
        FORMATS.getOrDefault(index.type(), FORMATS.getOrDefault(type, 0)),
        Base64.getEncoder().encodeToString(details.toByteArray()));
  }

  private static UnknownFieldSet ofVectors(IndexDefinition index) {
    String encoding = index.type().substring(index.type().lastIndexOf('_') + 1);
    UnknownFieldSet sizes =
        switch (encoding) {
          case "pq" ->
              numbers(
                  index.number(IndexDefinition.BITS, Byte.SIZE),
                  index.number(IndexDefinition.SUB_VECTORS, 1));
          case "sq" -> numbers(Byte.SIZE);
          case "rq" -> numbers(1);
          default -> numbers();
        };
    UnknownFieldSet details =
        Protobuf.with(
            Protobuf.holding(Objects.requireNonNull(ENCODINGS.get(encoding)), sizes),
            METRIC,
            METRICS.indexOf(index.metric()));
    HnswBuildParams graph = VectorModel.graph(index);
    return index.type().contains("hnsw")
        ? Protobuf.with(
            details, GRAPH, numbers(graph.getM(), graph.getEfConstruction(), graph.getMaxLevel()))
        : details;
  }

  /** A message whose fields, from the first, hold these. */
  private static UnknownFieldSet numbers(int... values) {
    UnknownFieldSet message = UnknownFieldSet.getDefaultInstance();
    for (int i = 0; i < values.length; i++) {
      message = Protobuf.with(message, i + 1, values[i]);
    }
    return message;
  }

  private static UnknownFieldSet text(int field, String text) {
    return UnknownFieldSet.newBuilder()
        .mergeLengthDelimitedField(field, ByteString.copyFromUtf8(text))
        .build();
  }

  private static String url(String type) {
    return "/lance." + MESSAGES.get(type) + "IndexDetails";
  }

  private static String lastPart(String url) {
    return url.substring(url.lastIndexOf('.') + 1);
  }

  private static UnknownFieldSet parse(byte[] bytes) {
    try {
      return UnknownFieldSet.parseFrom(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
