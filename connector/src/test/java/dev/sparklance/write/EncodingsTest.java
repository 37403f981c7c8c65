package dev.sparklance.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.OtherClient;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The hints that a file's first rows give Lance. */
class EncodingsTest extends LanceTest {
  private static final int ROWS = 50_000;

  @Test
  void laterRowsThatBelieTheFirstComeBackWhole() {
    String rows =
        """
        SELECT id, if(id < 20000, id %% 50, -id * 1000000007) n,
          if(id < 20000, 'a', repeat(string(id), 9)) s,
          array(named_struct('n', if(id < 20000, 1, -id), 's', if(id < 20000, 'a', string(id)))) list
        FROM range(0, %d, 1, 1)
        """
            .formatted(ROWS);
    for (String format : List.of("2.1", "2.2")) {
      for (String compression : List.of("none", "zstd")) {
        String table = path(format + compression);
        writer(rows)
            .option("data_storage_version", format)
            .option("compression", compression)
            .save(table);
        assertThat(rows(load(table).selectExpr("count(*)", "sum(hash(*))")))
            .isEqualTo(rows(spark.sql(rows).selectExpr("count(*)", "sum(hash(*))")));
        assertThat(OtherClient.schema(table).toJson()).doesNotContain("dict-", "rle-", "minichunk");
      }
    }
  }

  @Test
  void smallIntegersArePackedAndLargeOnesKeepTheirDictionary() {
    assertThat(bitsPerRow("1000000 + id % 2", "none")).isBetween(20.0, 22.0);
    assertThat(bitsPerRow("1000000000000 + id % 2", "none")).isLessThan(2);
    assertThat(bitsPerRow("1000000 + id DIV 1000", "none")).isLessThan(1);
  }

  @Test
  void singleLettersGetADictionaryWhenCompressed() {
    String letter = "chr(65 + pmod(hash(id), 3))";
    assertThat(bitsPerRow(letter, "zstd")).isLessThan(3);
  }

  private double bitsPerRow(String value, String compression) {
    String table = path(Integer.toHexString(value.hashCode()) + compression);
    writer("SELECT %s v FROM range(0, %d, 1, 1)".formatted(value, ROWS))
        .option("compression", compression)
        .save(table);
    return 8.0 * snapshot(table).fragments().get(0).bytes() / ROWS;
  }
}
