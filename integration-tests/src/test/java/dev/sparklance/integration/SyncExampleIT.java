package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.integration.harness.ChildProcess;
import dev.sparklance.integration.harness.Project;
import dev.sparklance.integration.harness.SparkDriver;
import dev.sparklance.integration.harness.SparkHome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class SyncExampleIT {
  @RegisterExtension static final SparkDriver spark = SparkDriver.local(2);

  @TempDir Path directory;

  @Test
  void scriptFollowsTheSampleWhenGivenNothing() throws Exception {
    var command = new ProcessBuilder(Project.file("examples/run").toString(), "sync");

    assertThat(ChildProcess.start("examples-run", command).awaitSuccess()).contains("980 accounts");
  }

  @Test
  void goesOnAfterACrashWithoutApplyingAChangeTwice() throws Exception {
    write(
        "1.json",
        """
        {"seq": 1, "op": "upsert", "id": 1, "plan": "free", "balance": 0}
        {"seq": 3, "op": "upsert", "id": 1, "plan": "pro", "balance": 9.99}
        {"seq": 2, "op": "upsert", "id": 2, "plan": "free", "balance": 1}
        {"seq": 4, "op": "upsert", "id": 3, "plan": "free", "balance": 2}
        {"seq": 5, "op": "delete", "id": 3}
        """);
    submit().awaitSuccess();
    assertThat(accounts()).containsExactly("1|pro|9.99|3", "2|free|1.00|2");

    // As if the driver had died between the MERGE and the checkpoint.
    Files.delete(directory.resolve("my accounts.checkpoint/commits/0"));
    Files.delete(directory.resolve("my accounts.checkpoint/commits/.0.crc"));
    write(
        "2.json",
        """
        {"seq": 6, "op": "delete", "id": 1}
        {"seq": 7, "op": "upsert", "id": 2, "plan": "pro", "balance": 5}
        {"seq": 8, "op": "upsert", "id": 3, "plan": "free", "balance": 0}
        """);
    submit().awaitSuccess();

    assertThat(accounts()).containsExactly("2|pro|5.00|7", "3|free|0.00|8");
    assertThat(
            spark.sql(
                "SELECT version, rows_inserted, rows_updated, rows_deleted FROM lance.`%s`.history"
                    + " WHERE version > 1",
                table()))
        .containsExactly("2|2|0|0", "3|1|1|1");
  }

  @Test
  void aMalformedChangeIsExplainedAndItsFileIsNotApplied() throws Exception {
    write(
        "1.json",
        """
        {"seq": 1, "op": "upsert", "id": 1}
        {"seq": 2, "op": "remove", "id": 2}
        """);

    ChildProcess.Result result = submit().await();

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.stderr()).contains("Cannot sync", "A change needs", "\"op\":\"remove\"");
    assertThat(accounts()).isEmpty();
  }

  private ChildProcess submit() throws IOException {
    return SparkHome.DEFAULT.submit(
        Project.examples(),
        "dev.sparklance.examples.Sync",
        List.of(directory.resolve("changes").toString(), table().toString()));
  }

  private void write(String name, String lines) throws IOException {
    Files.writeString(Files.createDirectories(directory.resolve("changes")).resolve(name), lines);
  }

  private Path table() {
    return directory.resolve("my accounts");
  }

  private List<String> accounts() {
    return spark.sql("SELECT * FROM lance.`%s` ORDER BY id", table());
  }
}
