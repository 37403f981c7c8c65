package dev.sparklance.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a row takes on disk by default, where Lance's own choice would take far more. */
class EncodingsTest extends LanceTest {
  private static final int ROWS = 50_000;

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "chr(65 + id % 3); 0.5",
        "CAST(pmod(hash(id), 10000000) / 100 AS DECIMAL(15, 2)); 7",
        "CAST(hash(id) / 100 AS DECIMAL(15, 2)); 8",
        "CAST(pmod(hash(id), 11) / 100 AS DECIMAL(15, 2)); 1"
      })
  void aColumnTakesAtMost(String value, double bytes) {
    String source = "SELECT %s AS c FROM range(0, %d, 1, 1)".formatted(value, ROWS);
    sql("CREATE TABLE cat.t AS " + source);
    assertThat((double) snapshot(pathOf("t")).fragments().get(0).bytes() / ROWS).isLessThan(bytes);
    String checksum = "SELECT count(*), sum(hash(c)) FROM ";
    for (boolean inJvm : List.of(true, false)) {
      sql("SET spark.lance.jvm_decoder=" + inJvm);
      assertThat(rows(checksum + "cat.t")).isEqualTo(rows(checksum + "(" + source + ")"));
    }
  }
}
