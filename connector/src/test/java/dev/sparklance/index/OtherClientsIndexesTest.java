package dev.sparklance.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.schema.Fields;
import dev.sparklance.search.SearchFixture;
import dev.sparklance.testing.OtherClient;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.index.DistanceType;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;
import org.lance.index.vector.VectorIndexParams;
import org.lance.ipc.FullTextQuery;
import org.lance.ipc.ScanOptions;

/** Spark keeps up the indexes that another client made, and says which it cannot. */
class OtherClientsIndexesTest extends SearchFixture {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eachCoversItsRowsAfterARefreshAndACompaction(boolean stableRowIds) {
    String rows =
        "SELECT id, n, body, v, array(string(n)) AS tags, to_json(named_struct('n', n)) AS j FROM"
            + " (%s)";
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(8)', 'j.lance.type' = 'json', enable_stable_row_ids = %s) AS %s"
            .formatted(stableRowIds, rows.formatted(points(0, 300))));
    index("tags", IndexType.LABEL_LIST, "labellist", "{}");
    index("body", IndexType.NGRAM, "ngram", "{}");
    index(
        "id",
        IndexType.BLOOM_FILTER,
        "bloomfilter",
        "{\"number_of_items\": 100, \"probability\": 0.01}");
    index("n", IndexType.ZONEMAP, "zonemap", "{\"rows_per_zone\": 50}");
    index("j", IndexType.SCALAR, "json", "{\"target_index_type\": \"btree\", \"path\": \"n\"}");
    create(
        "v",
        IndexType.VECTOR,
        IndexParams.builder()
            .setVectorIndexParams(VectorIndexParams.ivfRq(2, (byte) 1, DistanceType.L2)));
    String definitions = "SELECT name, type, options FROM cat.t.indexes";
    List<String> before = rows(definitions);
    List<String> records = records();
    assertThat(before.toString()).contains("rows_per_zone", "number_of_items", "ivf_rq", "path");

    sql("INSERT INTO cat.t " + rows.formatted(points(300, 350)));
    assertThat(
            rows(
                spark
                    .sql("CALL cat.system.compact('t', where => 'id < 0')")
                    .select("incomplete_indexes")))
        .containsExactly("[body,id,j,n,tags,v]");
    assertThat(refresh()).hasSize(6).allMatch(outcome -> outcome.endsWith("|rebuilt|350"));
    sql("DELETE FROM cat.t WHERE id % 4 = 0");
    assertThat(
            rows(
                spark
                    .sql("CALL cat.system.compact('t')")
                    .select("rows_moved", "incomplete_indexes")))
        .containsExactly("262|[]");

    assertThat(rows(definitions)).isEqualTo(before);
    assertThat(records()).isEqualTo(records);
    assertThat(rows("SELECT DISTINCT indexed_rows, unindexed_rows FROM cat.t.indexes"))
        .containsExactly("262|0");
    for (String filter : List.of("array_has(tags, '3')", "json_get_int(j, 'n') = 3")) {
      assertThat(OtherClient.column(pathOf("t"), "id", new ScanOptions.Builder().filter(filter)))
          .containsExactlyInAnyOrderElementsOf(ids("n = 3"));
    }
    assertThat(
            OtherClient.column(
                pathOf("t"), "id", new ScanOptions.Builder().filter("contains(body, 'w349')")))
        .containsExactly("349");
    assertThat(nearest(5, "")).isEqualTo(trulyNearest(5, "true"));
  }

  @Test
  void anIndexOfPointsIsBuiltAgain() {
    ArrowType number = new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
    OtherClient.create(
        pathOf("t"),
        Map.of(),
        Fields.with(
            Fields.of(
                "p",
                ArrowType.Struct.INSTANCE,
                true,
                Fields.of("x", number, false),
                Fields.of("y", number, false)),
            Fields.EXTENSION,
            "geoarrow.point"));
    String insert =
        "INSERT INTO cat.t SELECT named_struct('x', double(id), 'y', 1D) FROM range(20)";
    sql(insert);
    index("p", IndexType.SCALAR, "rtree", "{}");
    List<String> records = records();
    sql(insert);
    assertThat(refresh()).containsExactly("p|rebuilt|40");
    assertThat(records()).isEqualTo(records);
    assertThat(
            OtherClient.<String>ask(pathOf("t"), table -> table.getIndexStatistics("p").toString()))
        .contains("num_items=40");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTextOrBitmapIndexReadsOnlyTheNewRows(boolean stableRowIds) {
    create(1500, stableRowIds);
    sql(
        "CREATE INDEX kinds ON cat.t USING bitmap (n)",
        "CREATE INDEX words ON cat.t USING fts (body)");
    if (stableRowIds) {
      // The files of a clone's source are copied as those on an object store are.
      sql("ALTER TABLE cat.t RENAME TO source", "CALL cat.system.clone('source', 't')");
    }
    for (int from : List.of(1500, 1540)) {
      append(from, from + 40);
      sql("UPDATE cat.t SET n = 3, body = 'red fox again' WHERE id = %d".formatted(from - 1490));
      assertThat(refresh()).containsExactly("kinds|extended|41", "words|extended|41");
    }
    sql("CALL cat.system.cleanup('t', retain_last => 1)");
    assertThat(rows("SELECT DISTINCT segments, unindexed_rows FROM cat.t.indexes"))
        .containsExactly("1|0");
    assertThat(OtherClient.column(pathOf("t"), "id", new ScanOptions.Builder().filter("n = 3")))
        .containsExactlyInAnyOrderElementsOf(ids("n + 0 = 3"));
    assertThat(
            OtherClient.column(
                pathOf("t"),
                "id",
                new ScanOptions.Builder().fullTextQuery(FullTextQuery.phrase("red fox", "body"))))
        .containsExactlyInAnyOrderElementsOf(ids("lower(body) LIKE 'red fox%'"));
    String scores = "SELECT id, _score FROM text_search('cat.t', 'fox w10 w1579 again', 2000)";
    List<String> extended = rows(scores);
    sql("DROP INDEX words ON cat.t");
    assertThat(extended).isEqualTo(rows(scores));
  }

  /** What the manifest says of each index. lance-core adds hints of its own to a vector index's. */
  private List<String> records() {
    return snapshot(pathOf("t")).indexes().stream()
        .map(
            index ->
                String.join(
                    "|",
                    index.name(),
                    index.type(),
                    "format " + index.format(),
                    index.isVector() ? "" : index.details()))
        .sorted()
        .toList();
  }

  private void index(String column, IndexType type, String plugin, String options) {
    create(
        column,
        type,
        IndexParams.builder().setScalarIndexParams(ScalarIndexParams.create(plugin, options)));
  }

  private void create(String column, IndexType type, IndexParams.Builder params) {
    OtherClient.change(
        pathOf("t"),
        table ->
            table.createIndex(
                IndexOptions.builder(List.of(column), type, params.build())
                    .withIndexName(column)
                    .build()));
  }
}
