package dev.sparklance.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.engine.Native;
import dev.sparklance.scan.task.ReadPath;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.OtherClient;
import dev.sparklance.testing.ReadPaths;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.CommitBuilder;
import org.lance.Fragment;
import org.lance.FragmentMetadata;
import org.lance.Transaction;
import org.lance.operation.Append;

/** Batches stay small where rows are wide, and large elsewhere. */
@Tag("slow")
class SkewedRowsTest extends LanceTest {
  private static final AtomicLong PEAK = new AtomicLong();

  @BeforeEach
  void watchMemory() {
    UDF1<Long, Long> watch =
        id -> {
          PEAK.accumulateAndGet(Native.allocator().getAllocatedMemory(), Math::max);
          return 0L;
        };
    spark.udf().register("watch", watch, DataTypes.LongType);
    sql("SET spark.sql.adaptive.enabled=false", "SET spark.sql.files.maxPartitionBytes=10g");
  }

  /** A backfill puts all of a fragment's values in one file, however they differ. */
  private void create(boolean stableRowIds, String text) {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES (enable_stable_row_ids = %s) AS SELECT id FROM range(0, 100000, 1, 1)"
            .formatted(stableRowIds),
        "CALL cat.system.add_columns('t', map('s', \"%s\"))".formatted(text));
    PEAK.set(0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void adjacentHugeStringsComeAFewAtATime(boolean stableRowIds) {
    sql("SET spark.lance.jvm_decoder=" + stableRowIds);
    create(stableRowIds, "IF(id BETWEEN 20000 AND 20099, concat(id, repeat('x', 3999995)), 'y')");
    sql("DELETE FROM cat.t WHERE id % 1000 = 7");
    String sum = "SELECT count(*), sum(octet_length(s) + watch(id)) FROM ";

    Dataset<Row> all = spark.sql(sum + "cat.t");
    assertThat(rows(all)).containsExactly("99900|396099801");
    assertThat(batches(all)).isLessThan(100);
    assertThat(rows(sum + "cat.t WHERE id >= 20050")).containsExactly("79871|200079821");
    assertThat(rows(sum + "cat.t WHERE id BETWEEN 19990 AND 20109"))
        .containsExactly("119|396000020");
    assertThat(rows(sum + "(SELECT * FROM cat.t LIMIT 20000 OFFSET 20000)"))
        .containsExactly("20000|316019921");
    assertThat(rows(sum + "(SELECT * FROM cat.t WHERE s < 'y')")).containsExactly("99|396000000");
    assertThat(PEAK.get()).isBetween(4_000_000L, 200L << 20);
  }

  @Test
  void lanceIsNotGivenHugeKeysToGroup() {
    create(false, "IF(id BETWEEN 20000 AND 20119, repeat('x', 4000000), 'y')");

    try (ReadPaths paths = new ReadPaths()) {
      String query = "SELECT length(s), count(*) FROM cat.t GROUP BY s";
      assertThat(plan(query)).contains("LanceAggregate");
      assertThat(rows(query)).containsExactly("1|99880", "4000000|120");
      assertThat(paths.taken()).doesNotContain(ReadPath.AGGREGATE);
    }
  }

  @Test
  void oneHugeStringLeavesTheBatchesLarge() {
    create(false, "IF(id = 0, repeat('x', 50000000), 'y')");

    Dataset<Row> all = spark.sql("SELECT sum(octet_length(s) + watch(id)) FROM cat.t");

    assertThat(rows(all)).containsExactly("50099999");
    assertThat(batches(all)).isBetween(1L, 30L);
  }

  /** For 32,768 rows of this dictionary, lance-core would ask Linux for 65 GB. */
  @Test
  void aDictionaryWithOneHugeEntryComesInSmallBatches() {
    sql("SET spark.lance.jvm_decoder=false");
    create(false, "IF(id = 50000, repeat('x', 4000000), repeat('y', 40))");
    String sum = "SELECT count(*), sum(octet_length(s)) FROM cat.t";
    Dataset<Row> all = spark.sql(sum);

    assertThat(rows(all)).containsExactly("100000|7999960");
    assertThat(batches(all)).isBetween(100L, 400L);
    assertThat(rows(sum + " WHERE s < 'y'")).containsExactly("1|4000000");
    assertThat(rows("SELECT length(s), count(*) FROM cat.t GROUP BY s"))
        .containsExactly("4000000|1", "40|99999");
  }

  @Test
  void aHugePageOfAnotherClientIsCutByItsRows() {
    Random random = new Random(1);
    try (VectorSchemaRoot batch =
        VectorSchemaRoot.create(
            new Schema(List.of(Field.nullable("b", new ArrowType.Binary()))), Native.allocator())) {
      for (int row = 0; row < 200_000; row++) {
        byte[] value = new byte[row >= 1000 && row < 1150 ? 1_000_000 : 1];
        random.nextBytes(value);
        ((VarBinaryVector) batch.getVector(0)).setSafe(row, value);
      }
      batch.setRowCount(200_000);
      OtherClient.create(pathOf("t"), Map.of(), batch.getSchema().getFields().get(0));
      List<FragmentMetadata> written =
          Fragment.write()
              .datasetUri(pathOf("t"))
              .allocator(Native.allocator())
              .data(batch)
              .dataStorageVersion("2.2")
              .execute();
      try (Transaction append = new Transaction(1, Append.builder().fragments(written).build())) {
        new CommitBuilder(pathOf("t"), Native.allocator()).execute(append).close();
      }
    }
    PEAK.set(0);

    assertThat(rows("SELECT sum(octet_length(b) + watch(_rowaddr)) FROM cat.t"))
        .containsExactly("150199850");
    assertThat(PEAK.get()).isBetween(1_000_000L, 80L << 20);
  }

  private static long batches(Dataset<Row> query) {
    return query
        .queryExecution()
        .executedPlan()
        .find(ColumnarToRowExec.class::isInstance)
        .get()
        .longMetric("numInputBatches")
        .value();
  }
}
