package dev.sparklance.benchmarks.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.langchain4j.model.embedding.onnx.allminilml6v2q.AllMiniLmL6V2QuantizedEmbeddingModel;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** All texts of Princeton's WordNet 3.1, embedded with all-MiniLM-L6-v2. */
final class Glosses {
  static final int DIMENSION = 384;
  private static final String DATA = "/net/sf/extjwnl/data/wordnet/wn31/data.";
  private static final int PER_FOLDER = 5_000;
  private static final Pattern EXAMPLE = Pattern.compile("\"([^\"]+)\"");

  private Glosses() {}

  /**
   * The columns id, text and v, for a fixed random choice of glosses. They are embedded only once,
   * and an interrupted run goes on where it stopped.
   */
  static Dataset<Row> load(SparkSession spark, Path cache, int count) throws IOException {
    List<String> texts = read();
    List<String> folders = new ArrayList<>();
    for (int from = 0; from < count; from += PER_FOLDER) {
      Path folder = cache.resolve("glosses-from-" + from);
      folders.add(folder.toString());
      if (!Files.exists(folder.resolve("_SUCCESS"))) {
        System.err.printf("Embedding glosses, once: %,d of %,d%n", from, count);
        spark
            .createDataFrame(
                embed(texts, from, Math.min(texts.size(), from + PER_FOLDER)),
                StructType.fromDDL("id INT, text STRING, v ARRAY<FLOAT>"))
            .write()
            .mode("overwrite")
            .parquet(folder.toString());
      }
    }
    return spark.read().parquet(folders.toArray(String[]::new)).where("id < " + count);
  }

  /** The definitions in a random order, then the example sentences and the lists of synonyms. */
  private static List<String> read() throws IOException {
    Set<String> definitions = new LinkedHashSet<>();
    Set<String> others = new LinkedHashSet<>();
    for (String kind : List.of("noun", "verb", "adj", "adv")) {
      try (InputStream data =
          Objects.requireNonNull(Glosses.class.getResourceAsStream(DATA + kind))) {
        for (String line : new String(data.readAllBytes(), UTF_8).lines().toList()) {
          if (line.contains(" | ")) {
            definitions.add(line.substring(line.indexOf(" | ") + 3).strip());
            EXAMPLE.matcher(line).results().forEach(example -> others.add(example.group(1)));
            others.add(synonyms(line.split(" ")));
          }
        }
      }
    }
    return Stream.of(definitions, others).flatMap(texts -> shuffled(texts).stream()).toList();
  }

  /** An entry's fourth field counts its words, each of which is followed by a number. */
  private static String synonyms(String[] fields) {
    return IntStream.range(0, Integer.parseInt(fields[3], 16))
        .mapToObj(i -> fields[4 + 2 * i].replace('_', ' '))
        .collect(Collectors.joining(", "));
  }

  private static List<String> shuffled(Set<String> texts) {
    List<String> list = new ArrayList<>(texts);
    Collections.shuffle(list, new Random(1));
    return list;
  }

  private static List<Row> embed(List<String> texts, int from, int to) {
    // Otherwise the tokenizer's library reports its use over the network.
    System.setProperty("ai.djl.offline", "true");
    System.setProperty("OPT_OUT_TRACKING", "true");
    var model = new AllMiniLmL6V2QuantizedEmbeddingModel();
    return IntStream.range(from, to)
        .parallel()
        .mapToObj(
            id ->
                RowFactory.create(id, texts.get(id), model.embed(texts.get(id)).content().vector()))
        .toList();
  }
}
