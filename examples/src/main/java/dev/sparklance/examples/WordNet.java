package dev.sparklance.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;

/** Text from WordNet 3.1, copyright 2011 by Princeton University. */
final class WordNet {
  private static final String NOUNS = "/net/sf/extjwnl/data/wordnet/wn31/data.noun";

  /** An entry of the lexicographer file 13, noun.food: its first word, and its definition. */
  private static final Pattern FOOD =
      Pattern.compile("^\\d{8} 13 n \\w\\w (\\S+) .*? \\| (.*)$", Pattern.MULTILINE);

  private WordNet() {}

  /** Lines such as "espresso: strong black coffee ...". */
  static Dataset<String> foods(SparkSession spark) throws IOException {
    try (InputStream nouns = Objects.requireNonNull(WordNet.class.getResourceAsStream(NOUNS))) {
      List<String> lines =
          FOOD.matcher(new String(nouns.readAllBytes(), UTF_8))
              .results()
              .map(entry -> entry.group(1).replace('_', ' ') + ": " + entry.group(2).strip())
              .toList();
      return spark.createDataset(lines, Encoders.STRING());
    }
  }
}
