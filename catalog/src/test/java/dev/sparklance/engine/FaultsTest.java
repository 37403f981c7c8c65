package dev.sparklance.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.sparklance.testing.LanceTest;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damaged files, and what many queries leave behind. */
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
  void limitsAndFailuresLeaveNoMemoryThreadsOrFiles() {
    sql("CREATE TABLE cat.t USING lance AS SELECT id, string(id) s FROM range(0, 100000, 1, 2)");
    runQueries(5);
    UnixOperatingSystemMXBean system =
        (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    long files = system.getOpenFileDescriptorCount();
    int threads = Thread.activeCount();
    long memory = Native.allocator().getAllocatedMemory();
    runQueries(100);
    // Pools come and go by a few. A leak would be one for each query.
    assertThat(system.getOpenFileDescriptorCount()).isLessThan(files + 30);
    assertThat(Thread.activeCount()).isLessThan(threads + 30);
    assertThat(Native.allocator().getAllocatedMemory()).isLessThanOrEqualTo(memory);
  }

  private void runQueries(int rounds) {
    for (int i = 0; i < rounds; i++) {
      assertThat(rows("SELECT s FROM cat.t WHERE hash(id) > 0 LIMIT 1")).hasSize(1);
      assertFails(
              "INSERT INTO cat.t SELECT id, if(id = 20, raise_error('stop'), s) FROM cat.t WHERE"
                  + " _fragid = 0")
          .contains("stop");
    }
  }
}
