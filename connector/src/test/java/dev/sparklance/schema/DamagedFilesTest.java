package dev.sparklance.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.OtherClient;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A file with a long run of NULL lists, as lance-core 7 writes it when left alone. */
class DamagedFilesTest extends LanceTest {
  private static final int ROWS = 110_000;

  @ParameterizedTest
  @ValueSource(ints = {65_600, 70_000})
  void theDamagedRowsFailAndTheOthersAreRead(int nulls) throws IOException {
    OtherClient.writeListsWithNulls(pathOf("t"), ROWS, 20_000, nulls);

    for (String query :
        List.of(
            "SELECT count(x) FROM cat.t",
            "SELECT sum(x[0] - id) FROM cat.t",
            "SELECT id, x FROM cat.t WHERE id = 50000")) {
      assertFails(query).contains("Lance table cat.default.t", "damaged when it was written");
    }
    assertThat(rows("SELECT x FROM cat.t WHERE id IN (5, 100000)"))
        .containsExactly("[100000,100000,100000]", "[5,5,5]");
  }
}
