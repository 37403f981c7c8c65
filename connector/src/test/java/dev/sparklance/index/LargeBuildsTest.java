package dev.sparklance.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.OtherClient;
import org.junit.jupiter.api.Test;
import org.lance.ipc.ScanOptions;

/** Indexes whose keys are too many to sort at once. */
class LargeBuildsTest extends LanceTest {
  @Test
  void longKeysAreSortedInRuns() {
    String rows =
        "SELECT id, struct(if(id %% 999 = 1, NULL, repeat(md5(string(id %% 500)), 64)) k) s FROM"
            + " range(%d, %d, 1, 1)";
    sql(
        "CREATE TABLE cat.t USING lance AS " + rows.formatted(0, 40_000),
        "DELETE FROM cat.t WHERE id % 1000 = 7",
        "CREATE INDEX tree ON cat.t USING btree (s.k)");
    assertFound();
    sql(
        "INSERT INTO cat.t " + rows.formatted(40_000, 80_000),
        "CALL cat.system.refresh_indexes('t')");
    assertFound();
    sql("DROP INDEX tree ON cat.t", "CREATE INDEX bits ON cat.t USING bitmap (s.k)");
    assertFound();
  }

  private void assertFound() {
    assertThat(rows("SELECT unindexed_rows FROM cat.t.indexes")).containsExactly("0");
    assertThat(
            rows("SELECT count(*) FROM cat.t WHERE s.k = repeat(md5('7'), 64) AND id % 999 <> 1"))
        .isEqualTo(rows("SELECT count(*) FROM cat.t WHERE id % 500 = 7 AND id % 999 <> 1"));
    assertThat(
            OtherClient.column(pathOf("t"), "id", new ScanOptions.Builder().filter("s.k IS NULL")))
        .containsExactlyInAnyOrderElementsOf(rows("SELECT id FROM cat.t WHERE id % 999 = 1"));
  }
}
