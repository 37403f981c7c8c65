package dev.sparklance.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StableRowIdChangesTest extends LanceTest {
  /** Only in the first fragment is a row's address the same as its stable id. */
  @ParameterizedTest
  @ValueSource(ints = {20, 600_000})
  void aFewChangesAreFoundInEveryFragment(int rows) {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES (enable_stable_row_ids = true, update_mode = 'rows') AS SELECT id - %d id, 0 n FROM range(0, %d, 1, 2)"
            .formatted(rows / 2, rows),
        "DELETE FROM cat.t WHERE id IN (-5, 7)",
        "UPDATE cat.t SET n = 1 WHERE id = 8",
        "DELETE FROM cat.t WHERE id IN (8, 9)");

    assertThat(rows("SELECT _commit_version, _change_type, id, n FROM lance_changes('cat.t', 2)"))
        .containsExactly(
            "2|delete|-5|0",
            "2|delete|7|0",
            "3|delete|8|0",
            "3|insert|8|1",
            "4|delete|8|1",
            "4|delete|9|0");
  }
}
