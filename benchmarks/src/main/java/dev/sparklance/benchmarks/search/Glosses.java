package dev.sparklance.benchmarks.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.langchain4j.model.embedding.onnx.allminilml6v2q.AllMiniLmL6V2QuantizedEmbeddingModel;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Definitions of nouns from Princeton's WordNet 3.1, embedded with all-MiniLM-L6-v2. */
final class Glosses {
  static final int DIMENSION = 384;
  private static final String NOUNS = "/net/sf/extjwnl/data/wordnet/wn31/data.noun";

  private Glosses() {}

  /**
   * The columns id, text and v, for a fixed random choice of glosses. They are embedded only once.
   */
  static Dataset<Row> load(SparkSession spark, Path cache, int count) throws IOException {
    Path folder = cache.resolve("glosses-" + count);
    if (!Files.exists(folder.resolve("_SUCCESS"))) {
      System.err.printf("Embedding %,d glosses, once%n", count);
      spark
          .createDataFrame(
              embed(read(count)), StructType.fromDDL("id INT, text STRING, v ARRAY<FLOAT>"))
          .write()
          .mode("overwrite")
          .parquet(folder.toString());
    }
    return spark.read().parquet(folder.toString());
  }

  private static List<String> read(int count) throws IOException {
    try (InputStream nouns = Objects.requireNonNull(Glosses.class.getResourceAsStream(NOUNS))) {
      List<String> glosses =
          new String(nouns.readAllBytes(), UTF_8)
              .lines()
              .filter(line -> line.contains(" | "))
              .map(line -> line.substring(line.indexOf(" | ") + 3).strip())
              .distinct()
              .collect(Collectors.toCollection(ArrayList::new));
      Collections.shuffle(glosses, new Random(1));
      return glosses.subList(0, count);
    }
  }

  private static List<Row> embed(List<String> texts) {
    // Otherwise the tokenizer's library reports its use over the network.
    System.setProperty("ai.djl.offline", "true");
    System.setProperty("OPT_OUT_TRACKING", "true");
    var model = new AllMiniLmL6V2QuantizedEmbeddingModel();
    return IntStream.range(0, texts.size())
        .parallel()
        .mapToObj(
            id ->
                RowFactory.create(id, texts.get(id), model.embed(texts.get(id)).content().vector()))
        .toList();
  }
}
