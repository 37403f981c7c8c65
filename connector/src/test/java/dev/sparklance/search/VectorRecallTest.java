package dev.sparklance.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.OtherClient;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.lance.Dataset;
import org.lance.compaction.Compaction;
import org.lance.compaction.CompactionOptions;
import org.lance.index.DistanceType;
import org.lance.index.Index;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.vector.HnswBuildParams;
import org.lance.index.vector.IvfBuildParams;
import org.lance.index.vector.RQBuildParams;
import org.lance.index.vector.SQBuildParams;
import org.lance.index.vector.VectorIndexParams;
import org.lance.index.vector.VectorTrainer;

/** Searches through an index find the rows that exact searches do, on data of any shape. */
@Tag("slow")
class VectorRecallTest extends RecallFixture {
  /** So many that a search starts with a quarter of them. */
  private static final int PARTITIONS = 100;

  /** Every seventh combination, or with -DwholeMatrix=true all. */
  static Stream<Arguments> matrix() {
    List<Arguments> cases = new ArrayList<>();
    int seen = 0;
    for (String type : List.of("ivf_flat", "ivf_sq", "ivf_pq", "ivf_hnsw_sq")) {
      for (String metric : List.of("l2", "cosine", "dot")) {
        for (Points shape : Points.values()) {
          if (seen++ % 7 == 1 || Boolean.getBoolean("wholeMatrix")) {
            cases.add(Arguments.of(type, metric, shape));
          }
        }
      }
    }
    return cases.stream();
  }

  @ParameterizedTest
  @MethodSource("matrix")
  void anIndexFindsTheNearestRows(String type, String metric, Points shape) {
    create(shape);
    sql(
        "CREATE INDEX i ON cat.t USING %s (v) OPTIONS (metric = '%s', num_partitions = %d)"
            .formatted(type, metric, type.contains("hnsw") ? 1 : PARTITIONS));
    assertRecall(metric);
    if (Boolean.getBoolean("wholeMatrix")) {
      assertRecallWithFilters(metric);
    }
  }

  @Test
  void soItDoesWithFiltersDeletionsAndNewRows() {
    create(Points.NOISE, ROWS - 500);
    sql(
        "CREATE INDEX i ON cat.t (v) OPTIONS (num_partitions = %d)".formatted(PARTITIONS),
        "INSERT INTO cat.t SELECT id, point(id) FROM range(%d, %d)".formatted(ROWS - 500, ROWS));
    assertRecallWithFilters("l2");
    sql("DELETE FROM cat.t WHERE id % 3 = 0");
    assertRecall("l2", "", id -> id % 3 != 0);
  }

  /** As other clients build them, and as spark-lance did before it tried the codes. */
  @ParameterizedTest
  @CsvSource({"L2,SCALES,false", "L2,OUTLIERS,true", "Dot,UNIT,false"})
  void byteCodesThatCannotRankAreNotTrusted(DistanceType metric, Points shape, boolean graph) {
    create(shape);
    try (Dataset table = open()) {
      IvfBuildParams.Builder ivf = new IvfBuildParams.Builder().setNumPartitions(2);
      ivf.setCentroids(VectorTrainer.trainIvfCentroids(table, "v", ivf.build()));
      VectorIndexParams.Builder params =
          new VectorIndexParams.Builder(ivf.build())
              .setDistanceType(metric)
              .setSqParams(new SQBuildParams.Builder().build());
      if (graph) {
        params.setHnswParams(new HnswBuildParams.Builder().build());
      }
      List<Index> segments =
          Stream.of(0, 1)
              .map(id -> table.createIndex(index(params).withFragmentIds(List.of(id)).build()))
              .toList();
      table.commitExistingIndexSegments("i", "v", segments);
    }
    assertThat(type()).endsWith("_sq");
    assertRecall(metric == DistanceType.Dot ? "dot" : "l2");
  }

  @ParameterizedTest
  @CsvSource({
    "UNIT,cosine,ivf_sq",
    "UNIT,dot,ivf_flat",
    "OUTLIERS,l2,ivf_flat",
    "SCALES,l2,ivf_flat",
    "SCALES,cosine,ivf_sq"
  })
  void vectorsAreKeptWholeWhereBytesCannotRankThem(Points shape, String metric, String built) {
    create(shape);
    sql("CREATE INDEX i ON cat.t (v) OPTIONS (metric = '%s')".formatted(metric));
    assertThat(type()).isEqualTo(built);
  }

  @Test
  void aRefreshNoticesRowsOfAnotherScale() {
    create(Points.SCALES, ROWS / 2);
    sql(
        "CREATE INDEX i ON cat.t (v)",
        "INSERT INTO cat.t SELECT id, point(id) FROM range(%d, %d)".formatted(ROWS / 2, ROWS));
    assertThat(type()).isEqualTo("ivf_sq");
    sql("CALL cat.system.refresh_indexes('t')");
    assertThat(type()).isEqualTo("ivf_flat");
    assertRecall("l2");
  }

  @Test
  void anIndexWhoseRemappingWasPutOffLosesNoRows() {
    create(Points.UNIT);
    try (Dataset table = open()) {
      table.createIndex(
          index(
                  new VectorIndexParams.Builder(
                          new IvfBuildParams.Builder().setNumPartitions(2).build())
                      .setRqParams(new RQBuildParams.Builder().build()))
              .build());
    }
    assertRecall("l2");
    sql("DELETE FROM cat.t WHERE id < 1000");
    try (Dataset table = open()) {
      CompactionOptions options =
          CompactionOptions.builder()
              .withTargetRowsPerFragment(ROWS / 2)
              .withDeferIndexRemap(true)
              .build();
      Compaction.commitCompaction(
          table,
          Compaction.planCompaction(table, options).getCompactionTasks().stream()
              .map(task -> task.execute(table))
              .toList(),
          options);
    }
    assertRecall("l2", "", id -> id >= 1000);
  }

  @Test
  void aVectorWithANullItemHasNoDistanceInOrOutsideAnIndex() {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(2)') AS SELECT id,"
            + " array(float(id), IF(id < 30, NULL, 1F)) AS v FROM range(0, 100, 1, 1)",
        "CREATE INDEX i ON cat.t USING ivf_flat (v)",
        "INSERT INTO cat.t VALUES (-1, array(0, NULL)), (-2, array(50.5, 1))");
    assertThat(ordered("SELECT id FROM vector_search('cat.t', array(0, 0), 2)"))
        .containsExactly("30", "31");
    assertThat(rows("SELECT count(*) FROM vector_search('cat.t', array(0, 0), 200)"))
        .containsExactly("71");
  }

  @Test
  void aQueryOfSeveralVectorsFindsItsNearestRows() {
    create(Points.NOISE, 0);
    String vectors = "array(point(id), point(id + 10000), point(id + 20000)) AS v FROM range";
    sql(
        "CREATE TABLE cat.m USING lance TBLPROPERTIES ('v.lance.type' = 'multivector(%d)') AS SELECT id, %s(1500)"
            .formatted(DIMENSION, vectors),
        "CREATE INDEX i ON cat.m USING ivf_hnsw_sq (v)",
        "CREATE TEMP VIEW several AS SELECT id, %s(5000, 5004)".formatted(vectors));
    String join = "SELECT _query.id, id FROM knn_join('cat.m', 'several', 'v', 10%s)";
    List<String> exact = rows(join.formatted(", exact => true"));
    assertThat(rows(join.formatted(""))).filteredOn(exact::contains).hasSizeGreaterThan(37);
  }

  @Test
  void bytesAreComparedByTheirBitsOnRequest() {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(2, uint8)',"
            + " 'w.lance.type' = 'vector(1)') AS SELECT id, array(smallint(id), 255S) AS v,"
            + " array(1F) AS w FROM VALUES (0), (127), (131) AS x(id)");
    String search =
        "SELECT id, _distance FROM vector_search('cat.t', %s, 3, metric => 'hamming', column =>"
            + " '%s')";
    assertThat(ordered(search.formatted("array(128, 255)", "v")))
        .containsExactly("0|1.0", "131|2.0", "127|8.0");
    assertFails(search.formatted("array(128, 256)", "v")).contains("whole numbers from 0 to 255");
    assertFails(search.formatted("array(1)", "w")).contains("bits of uint8 vectors");
  }

  @Test
  void aHybridSearchFusesTheTrueNearestRows() {
    create(Points.SCALES, 0);
    sql(
        "CREATE TABLE cat.h USING lance TBLPROPERTIES ('v.lance.type' = 'vector(%d)') AS SELECT id, concat('w', id) AS body, point(id) AS v FROM range(0, %d, 1, 2)"
            .formatted(DIMENSION, ROWS),
        "CREATE INDEX i ON cat.h (v) OPTIONS (metric = 'dot')");
    String search = "SELECT id FROM hybrid_search('cat.h', point(3000L), 'w5', 10%s)";
    assertThat(ordered(search.formatted("")))
        .contains("5", "3000")
        .isEqualTo(ordered(search.formatted(", exact => true")));
  }

  private void assertRecallWithFilters(String metric) {
    assertRecall(metric, ", filter => 'id >= 1700 AND id < 2300'", id -> id >= 1700 && id < 2300);
    assertRecall(metric, ", filter => \"reverse(string(id)) LIKE '3%'\"", id -> id % 10 == 3);
  }

  private String type() {
    return rows("SELECT type FROM cat.t.indexes").get(0);
  }

  private Dataset open() {
    return OtherClient.open(pathOf("t"));
  }

  private static IndexOptions.Builder index(VectorIndexParams.Builder params) {
    return IndexOptions.builder(
            List.of("v"),
            IndexType.VECTOR,
            IndexParams.builder().setVectorIndexParams(params.build()).build())
        .withIndexName("i");
  }
}
