package dev.sparklance.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import org.junit.jupiter.api.Test;

class IdleCachesTest extends LanceTest {
  @Test
  void cachesThatGrowAfterTheirVersionsWereOpenedStayWithinTheBound() {
    for (String table : new String[] {"cat.a", "cat.b", "cat.c"}) {
      sql(
          "CREATE TABLE %s USING lance AS SELECT id FROM range(0, 50000, 1, 1)".formatted(table),
          "CREATE INDEX by_id ON %s USING btree (id)".formatted(table),
          "SELECT count(*) FROM " + table);
    }
    long usual = Datasets.maxIdleBytes;
    Datasets.maxIdleBytes = 1_200_000;
    try {
      // Each lookup loads all pages of an index, 800 KB, into a version that is already open.
      for (String table : new String[] {"cat.a", "cat.b", "cat.c"}) {
        assertThat(rows("SELECT count(*) FROM %s WHERE id >= 1".formatted(table)))
            .containsExactly("49999");
        assertThat(Datasets.idleBytes()).isBetween(600_000L, 1_200_000L);
      }
    } finally {
      Datasets.maxIdleBytes = usual;
    }
  }
}
