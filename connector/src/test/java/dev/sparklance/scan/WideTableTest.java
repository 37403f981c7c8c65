package dev.sparklance.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A table of hundreds of columns, which is read in ways of its own. */
class WideTableTest extends LanceTest {
  @Test
  void anyOfItsColumnsAndRowsAreRead() {
    String columns =
        IntStream.range(0, 250)
            .mapToObj(i -> (i % 2 == 0 ? "id + %d c%1$d" : "string(id * %d) c%1$d").formatted(i))
            .collect(Collectors.joining(", "));
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT %s FROM range(0, 1000, 1, 2)".formatted(columns),
        "DELETE FROM cat.t WHERE c0 % 10 = 0");
    assertThat(
            rows(
                "SELECT count_if(c2 = c0 + 2 AND c3 = c0 * 3), count_if(_rowaddr % 4294967296 = c0"
                    + " % 500) FROM cat.t"))
        .containsExactly("900|900");
    assertThat(rows("SELECT count_if(c249 = c0 * 249), min(c4) FROM cat.t WHERE c2 > 101"))
        .containsExactly("810|105");
    assertThat(ordered("SELECT c0, c3, c4 FROM cat.t LIMIT 2 OFFSET 449"))
        .containsExactly("499|1497|503", "501|1503|505");
    assertThat(rows("SELECT * FROM cat.t"))
        .hasSize(900)
        .first()
        .asString()
        .startsWith("101|101|103|303|");
  }
}
