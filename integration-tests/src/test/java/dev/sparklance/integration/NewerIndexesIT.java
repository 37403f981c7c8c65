package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.integration.harness.NodeClient;
import dev.sparklance.integration.harness.Project;
import dev.sparklance.integration.harness.SparkDriver;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The Node client goes on using an index of its own that lance-core 7 cannot read. */
class NewerIndexesIT {
  @RegisterExtension static final SparkDriver spark = SparkDriver.local(2);

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"text_blocks", "text_blocks_stable"})
  void itsSearchesSeeOurChanges(String fixture) throws Exception {
    FileUtils.copyDirectory(
        Project.file("connector/src/test/resources/node/newer/" + fixture + ".lance").toFile(),
        directory.resolve("t.lance").toFile());
    spark.addCatalog("cat", directory.toString(), Map.of());
    spark.sql("INSERT INTO cat.t VALUES (20, 'word1', 0)");
    spark.sql("DELETE FROM cat.t WHERE id = 2");
    spark.sql("UPDATE cat.t SET s = 'word1' WHERE id = 3");
    spark.sql("ALTER TABLE cat.t ADD COLUMN extra INT");
    spark.sql("CALL cat.system.cleanup('t', retain_last => 1)");
    assertThat(search()).containsExactly("s_idx", "word1: 1,3,20", "word2: ", "word3: ");

    if (!fixture.endsWith("stable")) {
      spark.sql("CALL cat.system.compact('t')");
      assertThat(search()).containsExactly("s_idx", "word1: 1,3,20", "word2: ", "word3: ");
    }

    spark.sql("INSERT OVERWRITE cat.t VALUES (30, 'word2', 0, 0)");
    assertThat(search()).containsExactly("s_idx", "word1: ", "word2: 30", "word3: ");
  }

  private List<String> search() throws Exception {
    return NodeClient.run("words.mjs", directory.toString(), "t", "word1", "word2", "word3");
  }
}
