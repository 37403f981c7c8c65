package dev.sparklance.benchmarks;

import dev.sparklance.benchmarks.floor.LanceAlone;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A log of page views in the order of time, and the rows that query it. Each round asks about
 * another day.
 */
final class Events {

  static final int DAYS = 120;
  static final int PER_DAY = 200_000;

  private static final LocalDate FIRST_DAY = LocalDate.of(2024, 1, 1);
  private static final int USERS = 1_000_000;
  private static final int PAGES = 10_000;
  private static final int UPSERTED_DAYS = 3;

  private static final String TOTALS =
      "SELECT count(*), sum(amount), max(millis) FROM ${table} WHERE ";
  private static final String BY_COUNTRY =
      "SELECT country, count(*), sum(amount) FROM ${table} WHERE %s GROUP BY country";

  private Events() {}

  static Dataset<Row> generate(SparkSession spark, int days) {
    long first = FIRST_DAY.toEpochDay();
    return spark
        .range((long) days * PER_DAY)
        .selectExpr(
            "id",
            "timestamp_micros(%dL + id * %d) AS ts"
                .formatted(TimeUnit.DAYS.toMicros(first), TimeUnit.DAYS.toMicros(1) / PER_DAY),
            "pmod(xxhash64(id, 1), %d) AS user_id".formatted(USERS),
            // The product makes some pages far more popular than others.
            "concat('/page/', pmod(xxhash64(id, 2), %d) * pmod(xxhash64(id, 3), %<d) div %<d) AS page"
                .formatted(PAGES),
            "elt(1 + pmod(hash(id, 4), 5), 'US', 'DE', 'IN', 'BR', 'JP') AS country",
            "pmod(hash(id, 5), 60000) AS millis",
            "pmod(hash(id, 6), 10000) / 100D AS amount",
            "date_from_unix_date(int(%d + id div %d)) AS day".formatted(first, PER_DAY));
  }

  static String oneDay(int round) {
    return BY_COUNTRY.formatted("day = " + day(round, 0));
  }

  /** Changes one row in a hundred of the last days, and adds as many. */
  private static String upsert(int days, int round) {
    long first = (long) (days - UPSERTED_DAYS) * PER_DAY;
    String changed =
        "FROM ${source} WHERE id >= %d AND pmod(xxhash64(id), 100) = %d"
            .formatted(first, round % 100);
    return "SELECT id, ts, user_id, page, country, millis, amount + 1 amount, day %s UNION ALL SELECT id + %dL, ts, user_id, page, country, millis, amount, day %1$s"
        .formatted(changed, (round + 1L) * days * PER_DAY);
  }

  /** Its last condition lets every format prune. */
  static String merge(int days) {
    return "MERGE INTO ${table} t USING changes s ON t.id = s.id AND t.day = s.day AND t.day >= DATE'%s' WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
        .formatted(FIRST_DAY.plusDays(days - UPSERTED_DAYS));
  }

  static List<Workload> workloads() {
    return List.of(
        read("one day", 1.2, Events::oneDay),
        read("one month", 1.5, round -> BY_COUNTRY.formatted(month(round))),
        read(
            "a week's top pages",
            1.5,
            round ->
                "SELECT page, count(*) views FROM ${table} WHERE day BETWEEN %s AND %s GROUP BY page ORDER BY views DESC, page LIMIT 10"
                    .formatted(day(round, 0), day(round, 6))),
        read(
            "a range of ids",
            2,
            round ->
                TOTALS
                    + "id BETWEEN %d AND %<d + 100000"
                        .formatted((long) dayNumber(round) * PER_DAY + PER_DAY * 3 / 4)),
        read(
                "a join to a few days",
                2,
                round ->
                    "SELECT country, count(*), sum(amount) FROM ${table} JOIN calendar USING (day) WHERE campaign = %d GROUP BY country"
                        .formatted(round % (DAYS / 3)))
            .beforeEachRound(Step.action(Events::writeCalendar)),
        read(
            "the last day",
            2,
            round -> BY_COUNTRY.formatted("day = (SELECT max(day) FROM ${table})")),
        read(
                "one hour",
                2,
                round ->
                    TOTALS
                        + "ts >= %s AND ts < %<s + INTERVAL 1 HOUR"
                            .formatted(
                                "TIMESTAMP'%s 09:00:00Z'"
                                    .formatted(FIRST_DAY.plusDays(dayNumber(round)))))
            .andParquet(10),
        read("the latest ten rows", 2, round -> "SELECT * FROM ${table} ORDER BY ts DESC LIMIT 10")
            .andParquet(10),
        read(
            "one user in a month",
            3,
            round ->
                "SELECT * FROM ${table} WHERE %s AND user_id = %d"
                    .formatted(month(round), new SplittableRandom(round).nextInt(USERS))),
        Workload.rewrite(
                "events: replace one day",
                Source.EVENTS,
                Target.TWICE_ALL,
                Step.statement(
                    round ->
                        "INSERT OVERWRITE ${table} PARTITION (day = %s) SELECT * EXCEPT (day) FROM changes"
                            .formatted(day(round, 0))),
                Floors.ofChange(
                    Read.query("SELECT * FROM changes"),
                    (lance, round) ->
                        LanceAlone.append(
                            Scratch.save(lance, lance.frame("SELECT * FROM changes"), Map.of()),
                            1,
                            Scratch.copy(lance))))
            .beforeEachRound(
                cache(
                    round ->
                        "SELECT id, ts, user_id, page, country, millis, amount + 1 amount, day FROM ${source} WHERE id div %d = %d"
                            .formatted(PER_DAY, dayNumber(round)))),
        Workload.change(
                "events: upsert into the last three days",
                Source.EVENTS,
                Target.timesIcebergAndDelta(2),
                Step.statement(merge(DAYS)),
                Floors.ofMerge(Read.query("SELECT * FROM changes"), List.of("id")))
            .beforeEachRound(cacheUpserts(DAYS)),
        Workload.write("events: write it all", Source.EVENTS));
  }

  private static Workload read(String name, double ratio, IntFunction<String> sql) {
    return Workload.read("events: " + name, Source.EVENTS, Read.query(sql))
        .aimingAt(Target.timesAll(ratio));
  }

  private static Step cache(IntFunction<String> rows) {
    return Step.statement("DROP VIEW IF EXISTS changes")
        .then(Step.statement(round -> "CACHE TABLE changes AS " + rows.apply(round)));
  }

  static Step cacheUpserts(int days) {
    return cache(round -> upsert(days, round));
  }

  /** A dimension table, the same for every format, in which three days share each campaign. */
  private static void writeCalendar(Table table, int round) {
    if (!table.spark().catalog().tableExists("calendar")) {
      String path = table.root() + "/calendar";
      table
          .spark()
          .range(DAYS)
          .selectExpr(
              "date_add(DATE'%s', int(id)) AS day".formatted(FIRST_DAY),
              "id % " + DAYS / 3 + " AS campaign")
          .write()
          .parquet(path);
      table.spark().read().parquet(path).createOrReplaceTempView("calendar");
    }
  }

  private static int dayNumber(int round) {
    return new SplittableRandom(round).nextInt(DAYS - 7);
  }

  private static String day(int round, int later) {
    return "DATE'%s'".formatted(FIRST_DAY.plusDays(dayNumber(round) + later));
  }

  private static String month(int round) {
    return "month(day) = " + (1 + round % 4);
  }
}
