package dev.sparklance.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.OtherClient;
import java.nio.file.Path;
import org.apache.spark.sql.Encoders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.ipc.ScanOptions;

/** Nested lists that lance-core 7, left alone, would fail on or read wrongly. */
class NestedListsTest extends LanceTest {
  /** A value in every n-th row, and among the rest both NULL structs and NULL lists. */
  private static final String MIXED =
      "SELECT id, CASE WHEN id %% %d = 0 THEN named_struct('l', array(%s)) WHEN id %% 3 = 1 THEN"
          + " named_struct('l', %s) END s FROM range(0, %d, 1, 1)";

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "2;repeat(md5(string(id)), 20);NULL;1000",
        "2;repeat(md5(string(id)), 40000);NULL;12",
        "7;id;NULL;1000",
        "50;id;NULL;1000",
        "500;id;array();1000",
        "500;NULLIF(id, 500);array();1000"
      })
  void listsUnderNullStructsReadBack(int every, String value, String otherwise, int rows) {
    assertRoundTrip(MIXED.formatted(every, value, otherwise, rows));
  }

  /** A client that knows nothing of clashing pages reads them too, as each has its own file. */
  @Test
  void aFewSparseListsUnderNullStructsAreReadByOtherClients() {
    String query =
        "SELECT *, binary(repeat(id, 9)) b FROM (%s)"
            .formatted(MIXED.formatted(50, "id, 7", "NULL", 1000));
    writer(query).option("b.lance.type", "blob").save(path("t"));
    assertThat(OtherClient.column(path("t"), "s", new ScanOptions.Builder()))
        .containsExactlyElementsOf(
            spark
                .sql(query)
                .selectExpr("nvl(to_json(s), 'null')")
                .as(Encoders.STRING())
                .collectAsList());
    assertThat(rows(load(path("t")))).isEqualTo(rows(query));
  }

  /** The first row needs the full-zip layout, in which the second's NULL item is misread. */
  @Test
  void rowsThatNoFileCanHoldTogetherGetSeveral() {
    assertRoundTrip(
        "SELECT id, IF(id % 2 = 0, concat(array(array(id, 1L)), array_repeat(array(), 40)),"
            + " concat(array(array(id, NULL, 2L)), array_repeat(array(), 90000))) a FROM range(0,"
            + " 4, 1, 1)");
  }

  @Test
  void multivectorsUnderNullStructsReadBack() {
    String query = MIXED.formatted(2, "array_repeat(float(id), 128)", "NULL", 100);
    writer(query).option("s.l.lance.type", "multivector(128)").save(path("t"));
    assertThat(rows(load(path("t")))).isEqualTo(rows(query));
  }

  @Test
  void whatWouldBeMisreadIsRefused() {
    String sparse =
        "SELECT concat(array(NULL, named_struct('l', array(1, 2))), array_repeat(named_struct('l',"
            + " NULL), 50)) s";
    assertFails(() -> writer(sparse).save(path("t")))
        .contains("column 's.element.l.element'", "NULL structs", "VARIANT");
    assertFails(
            () ->
                writer("SELECT array(float(NULL), NULL) v")
                    .option("v.lance.type", "vector(2)")
                    .save(path("t")))
        .contains("column 'v'", "only NULLs");
    assertThat(Path.of(path("t"))).doesNotExist();
  }

  @Test
  void listsOfListsReadBackAcrossPages() {
    assertRoundTrip(
        "SELECT id, array(sequence(id, id + id % 40), array(id)) a, array(named_struct('l',"
            + " array_repeat(id, 20))) b FROM range(0, 130000, 1, 1)");
    assertThat(
            rows(
                load(path("t"))
                    .where("id % 2 = 0 AND id > 7")
                    .selectExpr("count_if(a[1][0] = id)")))
        .containsExactly("64996");
    sql("UPDATE lance.`" + path("t") + "` SET id = id WHERE id IN (3, 129000)");
    assertThat(rows(load(path("t")).where("id IN (4, 129000, 129001)").selectExpr("a[1][0]")))
        .containsExactly("129000", "129001", "4");
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1", "2.2"})
  void dictionariesThatOutgrowTheirKeysReadBack(String format) {
    String query =
        "SELECT id, string(id) d, array(string(id % 50000)) l FROM range(0, 70000, 1, 1)";
    writer(query)
        .option("data_storage_version", format)
        .option("d.lance.type", "dictionary(string, int16)")
        .option("l.element.lance.type", "dictionary(string, int16)")
        .save(path("t"));
    assertThat(
            rows(
                load(path("t"))
                    .selectExpr("count_if(d = string(id))", "count_if(l[0] = string(id % 50000))")))
        .containsExactly("70000|70000");
  }

  private void assertRoundTrip(String query) {
    writer(query).save(path("t"));
    String[] digest = {"count(*)", "bit_xor(xxhash64(to_json(struct(*))))"};
    assertThat(rows(load(path("t")).selectExpr(digest)))
        .isEqualTo(rows(spark.sql(query).selectExpr(digest)));
  }
}
