package dev.sparklance.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.engine.Native;
import dev.sparklance.testing.LanceTest;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;

/** Native memory stays bounded while tasks run. */
class MemoryTest extends LanceTest {
  private static final AtomicLong PEAK = new AtomicLong();

  @Test
  void threeThousandValuesOfAMegabyteFitInOneTask() {
    spark
        .udf()
        .register(
            "watch",
            (UDF1<Long, Long>)
                id -> {
                  PEAK.accumulateAndGet(Native.allocator().getAllocatedMemory(), Math::max);
                  return id;
                },
            DataTypes.LongType);
    // The narrow rows come first, and the wide ones shrink to almost nothing on disk.
    sql(
        "CREATE OR REPLACE TABLE cat.t USING lance AS SELECT id, IF(watch(id) < 0, 'x', concat(id %"
            + " 10, repeat('x', 1048575))) s FROM range(-50000, 3000, 1, 1)",
        "SET spark.sql.files.maxPartitionBytes=10g");
    assertThat(
            rows("SELECT count(*), sum(octet_length(s) + watch(id) - id) FROM cat.t WHERE id >= 0"))
        .containsExactly("3000|3145728000");
    assertThat(rows("SELECT sum(octet_length(s) + watch(id) - id) FROM cat.t"))
        .containsExactly("3145778000");
    assertThat(PEAK.get()).isBetween(1L << 20, 128L << 20);
  }
}
