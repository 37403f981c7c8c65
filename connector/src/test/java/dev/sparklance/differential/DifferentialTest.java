package dev.sparklance.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.scan.task.ReadPath;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.ReadPaths;
import dev.sparklance.testing.StatisticsDamage;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Random queries and changes give the same rows as on Parquet, on tables of several batches and
 * pages. {@code -Dseed=100 -Dminutes=15} goes on from another seed for that long.
 */
@Tag("slow")
class DifferentialTest extends LanceTest {
  /** Each seed starts with one, and changes to the next before its last queries. */
  private static final List<List<String>> LAYOUTS =
      List.of(
          List.of("days(day)", ""),
          List.of("", ""),
          List.of("flag, years(day), bucket(2, id)", ""),
          List.of("", "day, price"),
          List.of("", "text"),
          List.of("word, bucket(3, info.label)", ""),
          List.of("months(day)", "at, n"));

  private int queries;
  private int changes;
  private int copies;

  @Test
  void lanceAgreesWithParquet() throws IOException {
    // Parquet's filters misjudge NaN. Small splits cut the large fragment.
    sql("SET spark.sql.parquet.filterPushdown=false", "SET spark.sql.files.maxPartitionBytes=24m");
    Instant end = Instant.now().plus(Duration.ofMinutes(Long.getLong("minutes", 0)));
    long first = Long.getLong("seed", 1);
    long seed = first;
    try (ReadPaths paths = new ReadPaths()) {
      while (seed < first + 2 || Instant.now().isBefore(end)) {
        run(seed++);
      }
      System.out.printf(
          "Seeds %d to %d: %d queries, %d changes, %s%n",
          first, seed - 1, queries, changes, paths.counts());
      assertThat(paths.taken()).containsExactlyInAnyOrder(ReadPath.values());
    }
  }

  /** Any two seeds in a row differ in row ids and indexes, and any four have each pairing. */
  private void run(long seed) throws IOException {
    RandomSql random = new RandomSql(new Random(new Random(seed).nextLong()));
    boolean stableRowIds = seed % 2 == 0;
    boolean indexed = seed % 4 == 0 || seed % 4 == 1;
    String about = "seed " + seed;
    copy(random.newRows(110_000) + " UNION ALL " + random.newSparseRows(141_000));
    sql(
        "DROP TABLE IF EXISTS cat.t",
        "CREATE TABLE cat.t USING lance TBLPROPERTIES (enable_stable_row_ids = %s, 'embedding.lance.type' = 'vector(3)', compression = '%s') AS SELECT * FROM truth LIMIT 0"
            .formatted(stableRowIds, random.pick(List.of("none", "none", "zstd", "lz4"))));
    setLayout(seed);
    sql(
        "INSERT INTO cat.t SELECT /*+ COALESCE(1) */ * FROM truth WHERE id < 110000",
        "INSERT INTO cat.t SELECT * FROM truth WHERE id >= 110000");
    if (indexed) {
      sql(
          "CREATE INDEX by_id ON cat.t USING btree (id)",
          "CREATE INDEX sorted ON cat.t USING btree (%s)"
              .formatted(random.pick(List.of("n", "text", "at", "d", "f", "info.label"))),
          "CREATE INDEX bits ON cat.t USING bitmap (%s)"
              .formatted(random.pick(List.of("flag", "word", "day", "tiny"))));
    }
    // lance-core reads everything on an object store, so it has its turn here too.
    sql("SET spark.lance.jvm_decoder=" + stableRowIds);
    compareQueries(random, about);
    sql("SET spark.lance.jvm_decoder=" + !stableRowIds);
    StatisticsDamage damage = List.of(StatisticsDamage.values()).get((int) (seed % 3));
    damage.doTo(pathOf("t"));
    about += ", statistics " + damage;
    for (RandomSql.Change change : List.of(random.delete(), random.update(), random.merge())) {
      sql(change.statement().replace("$t", "cat.t"));
      copy(change.result().replace("$t", "truth"));
      changes++;
      about += ", after " + StringUtils.abbreviate(change.statement(), 400);
    }
    setLayout(seed + 1);
    String upkeep =
        seed % 2 == 0 ? "compact" : random.pick(List.of("", "refresh_indexes", "compact"));
    if (!upkeep.isEmpty()) {
      sql("CALL cat.system.%s('t')".formatted(upkeep));
      about += ", after " + upkeep;
    }
    compare(checksum("SELECT * FROM $t"), about);
    // The table is small enough for the driver to take most aggregates.
    sql("SET spark.lance.driver_lookups=" + !stableRowIds);
    compareQueries(random, about);
    sql("RESET spark.lance.driver_lookups");
  }

  private void setLayout(long seed) {
    List<String> layout = LAYOUTS.get((int) (seed % LAYOUTS.size()));
    sql(
        "CALL cat.system.set_partitioning('t', '%s')".formatted(layout.get(0)),
        "ALTER TABLE cat.t CLUSTER BY "
            + (layout.get(1).isEmpty() ? "NONE" : "(" + layout.get(1) + ")"));
  }

  private void compareQueries(RandomSql random, String about) {
    random.smallQueries().forEach(query -> compare(query, about));
    random.largeQueries().forEach(query -> compare(checksum(query), about));

    compare(
        checksum(
            "SELECT a.id, a.text, b.n FROM $t a JOIN $t b ON a.id = b.id WHERE b.flag AND b.id"
                + " BETWEEN 100000 AND 120000"),
        about);
    String columns = random.columns();
    String window = random.window();
    assertThat(rows(checksum("SELECT %s FROM cat.t %s".formatted(columns, window))))
        .as("%s: %s %s", about, columns, window)
        .isEqualTo(
            rows(
                checksum(
                    "SELECT %s FROM truth WHERE id IN (SELECT id FROM (SELECT id FROM cat.t ORDER BY _rowaddr %s))"
                        .formatted(columns, window))));
    queries++;
  }

  private void compare(String query, String about) {
    assertThat(rows(query.replace("$t", "cat.t")))
        .as("%s: %s", about, query)
        .isEqualTo(rows(query.replace("$t", "truth")));
    queries++;
  }

  /** Of the text, since a hash takes NULL for an empty list. */
  private static String checksum(String query) {
    return "SELECT count(*), sum(hash(string(struct(*)))) FROM (%s)".formatted(query);
  }

  /** Makes the view {@code truth} a Parquet table of a query's rows. */
  private void copy(String query) throws IOException {
    String files = path("parquet" + ++copies);
    spark.sql(query).write().parquet(files);
    spark.read().parquet(files).createOrReplaceTempView("truth");
    FileUtils.deleteDirectory(new File(path("parquet" + (copies - 1))));
  }
}
