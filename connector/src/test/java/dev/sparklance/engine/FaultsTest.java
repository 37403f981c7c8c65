package dev.sparklance.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damaged files. */
class FaultsTest extends LanceTest {
  @ParameterizedTest
  @ValueSource(strings = {"data", "_versions"})
  void aTruncatedFileIsAnErrorThatNamesTheTable(String folder) throws IOException {
    sql("CREATE TABLE cat.t USING lance AS SELECT id FROM range(0, 1000, 1, 1)");
    Path copy = Path.of(pathOf("damaged"));
    FileUtils.copyDirectory(new File(pathOf("t")), copy.toFile());
    for (String name : files(copy.resolve(folder).toString())) {
      try (FileChannel file =
          FileChannel.open(copy.resolve(folder).resolve(name), StandardOpenOption.WRITE)) {
        file.truncate(file.size() / 2);
      }
    }
    assertFails("SELECT sum(id) FROM cat.damaged").contains("Lance table cat.default.damaged");
    assertFails("CREATE TABLE cat.damaged USING lance AS SELECT 1 id").contains("damaged");
  }

  @Test
  void aFileThatCannotBeDiscardedDoesNotKeepTheOthers() throws IOException {
    sql("CREATE TABLE cat.t USING lance AS SELECT id FROM range(0, 9, 1, 3)");
    Snapshot table = snapshot(pathOf("t"));
    String stuck = table.fragments().get(0).files().get(0);
    Path file = Path.of(pathOf("t"), "data", stuck);
    Files.delete(file);
    Files.createFile(Files.createDirectory(file).resolve("inside"));

    TableDirectory.discard(table.table(), table.fragments());

    assertThat(files(pathOf("t") + "/data")).containsExactly(stuck + "/inside");
  }
}
