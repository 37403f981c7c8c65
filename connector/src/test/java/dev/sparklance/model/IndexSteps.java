package dev.sparklance.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;

/** Random work on the indexes of the table cat.t, which must change no answer. */
final class IndexSteps {
  private static final List<String> INDEXES =
      List.of(
          "near ON cat.t USING ivf_flat (v)",
          "words ON cat.t USING fts (tag)",
          "id_idx ON cat.t USING btree (id)",
          "tag_idx ON cat.t USING bitmap (tag)");

  private IndexSteps() {}

  static void perform(SparkSession spark, Random random) {
    String index = INDEXES.get(random.nextInt(INDEXES.size()));
    switch (random.nextInt(8)) {
      case 0 ->
          spark.sql(
              "DROP INDEX IF EXISTS %s ON cat.t".formatted(index.substring(0, index.indexOf(' '))));
      case 1, 2 -> spark.sql("CALL cat.system.refresh_indexes('t')");
      case 3, 4, 5 -> {
        if (!spark.table("cat.t").isEmpty()) {
          spark.sql("CREATE INDEX IF NOT EXISTS " + index);
        }
      }
      default -> {}
    }
  }

  static void assertSearchesAgree(SparkSession spark, List<TableModel.Line> lines, Random random) {
    float x = random.nextInt(1_000_000);
    int bound = random.nextInt(60);
    // Ids repeat, so the rows are told apart by their vectors.
    assertThat(
            spark
                .sql(
                    "SELECT abs(v[0] - %sF) FROM vector_search('cat.t', array(%s, 1), 5, filter => 'id >= %d')"
                        .formatted(x, x, bound))
                .as(Encoders.FLOAT())
                .collectAsList())
        .containsExactlyInAnyOrderElementsOf(
            lines.stream()
                .filter(line -> line.id() >= bound)
                .map(line -> Math.abs(line.x() - x))
                .sorted()
                .limit(5)
                .toList());
    assertThat(
            spark
                .sql(
                    "SELECT int(id) FROM text_search('cat.t', 'Red', 10000, phrase => %s)"
                        .formatted(random.nextBoolean()))
                .as(Encoders.INT())
                .collectAsList())
        .as(
            () ->
                "after "
                    + spark
                        .sql("SELECT operation FROM cat.t.history ORDER BY version DESC LIMIT 12")
                        .collectAsList())
        .containsExactlyInAnyOrderElementsOf(
            lines.stream()
                .filter(line -> line.tag().equals("red"))
                .map(TableModel.Line::id)
                .toList());
  }
}
