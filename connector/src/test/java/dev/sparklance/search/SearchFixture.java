package dev.sparklance.search;

import dev.sparklance.testing.LanceTest;
import java.util.List;

/** A table cat.t of random points with a few words each, in fragments of 150 rows. */
public abstract class SearchFixture extends LanceTest {
  protected static final String QUERY = "array(0.3, -0.2, 0.1, 0.4, -0.1, 0.25, -0.35, 0.15)";

  /** The rows with ids in a range. The same id always gives the same row. */
  protected static String points(int from, int to) {
    return """
    SELECT int(id) AS id, int(id %% 7) AS n,
      concat_ws(' ', elt(int(id %% 3) + 1, 'Red', 'green', 'blue'), elt(int(id %% 5) + 1, 'fox', 'dogs', 'cat', 'owl', 'red'), concat('w', id)) AS body,
      transform(sequence(1, 8), i -> float(hash(id, i) / 4e9)) AS v
    FROM range(%d, %d, 1, 1)\
    """
        .formatted(from, to);
  }

  protected void create(int rows) {
    create(rows, false);
  }

  protected void create(int rows, boolean stableRowIds) {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(8)', max_rows_per_file = 150, enable_stable_row_ids = %s) AS %s"
            .formatted(stableRowIds, points(0, rows)));
  }

  protected void append(int from, int to) {
    sql("INSERT INTO cat.t " + points(from, to));
  }

  protected List<String> nearest(int k, String arguments) {
    return ordered(
        "SELECT id FROM vector_search('cat.t', %s, %d%s)".formatted(QUERY, k, arguments));
  }

  /** The answer of plain Spark SQL. */
  protected List<String> trulyNearest(int k, String condition) {
    return ordered(
        "SELECT id FROM cat.t WHERE %s ORDER BY aggregate(zip_with(v, %s, (a, b) -> (a - b) * (a - b)), 0D, (a, b) -> a + b) LIMIT %d"
            .formatted(condition, QUERY, k));
  }

  protected List<String> matching(String query, String arguments) {
    return rows("SELECT id FROM text_search('cat.t', '%s', 100000%s)".formatted(query, arguments));
  }

  protected List<String> ids(String condition) {
    return rows("SELECT id FROM cat.t WHERE " + condition);
  }

  protected List<String> indexes() {
    return rows("SELECT name, type, columns, unindexed_rows FROM cat.t.indexes");
  }

  protected List<String> refresh() {
    return rows(
        spark
            .sql("CALL cat.system.refresh_indexes('t')")
            .select("index", "action", "rows_indexed"));
  }
}
