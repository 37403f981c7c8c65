package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.integration.harness.NodeClient;
import dev.sparklance.integration.harness.SparkDriver;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The Node client reads long runs of NULL, empty and dense values, whichever writer stored them.
 */
class RunsIT {
  @RegisterExtension static final SparkDriver spark = SparkDriver.local(2);

  private static final String LIST =
      "CASE WHEN id < 30000 OR id > 230000 THEN array(id, hash(id), NULL)"
          + " WHEN id > 130000 AND hash(id) % 2 = 0 THEN array() END";

  private static final String COLUMNS =
      """
      IF(id < 20000 AND id % 3 = 0, NULL, hash(id) > 0) AS flag,
      IF(id < 100000, array(array(), NULL), array(array(string(id)), NULL, array('a', 'b'))) AS lists,
      CASE WHEN id < 90000 THEN NULL WHEN id < 170000 THEN named_struct('l', array(id, 1))
        ELSE named_struct('l', NULL) END AS struct\
      """;

  private static final String ROWS = "(SELECT int(id) AS id FROM range(0, 250000, 1, 1))";

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"2.1", "2.2"})
  void nodeReadsWhatEachWriterStored(String format) throws Exception {
    String path = directory.resolve("items.lance").toString();
    spark.sql(
        "CREATE TABLE lance.`%s` USING lance TBLPROPERTIES (data_storage_version = '%s',"
            + " update_mode = 'columns') AS SELECT id, %s, %s AS list FROM %s",
        path, format, COLUMNS, LIST, ROWS);
    assertNodeReads(LIST + " AS list");

    spark.sql("CALL lance.system.add_columns('%s', map('copy', 'list'))", path);
    spark.sql("UPDATE lance.`%s` SET list = NULL WHERE id < 10000", path);
    String changed = "IF(id < 10000, NULL, %1$s) AS list, %1$s AS copy".formatted(LIST);
    assertNodeReads(changed);

    spark.sql("CALL lance.system.compact('%s')", path);
    assertNodeReads(changed);
  }

  private void assertNodeReads(String lists) throws Exception {
    assertThat(NodeClient.run("sample.mjs", directory.toString()))
        .isEqualTo(
            spark.sql(
                "SELECT to_json(struct(*), map('ignoreNullFields', 'false'))"
                    + " FROM (SELECT id, %s, %s FROM %s WHERE id %% 499 = 0)",
                COLUMNS, lists, ROWS));
  }
}
