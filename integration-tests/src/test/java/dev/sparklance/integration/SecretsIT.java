package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.integration.harness.ChildProcess;
import dev.sparklance.integration.harness.Project;
import dev.sparklance.integration.harness.S3Proxy;
import dev.sparklance.integration.harness.SparkHome;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Whatever a driver prints, logs or stores holds no secret. */
class SecretsIT {
  @RegisterExtension static final S3Proxy s3 = new S3Proxy();

  @TempDir Path directory;

  @Test
  void noPlanErrorLogEventCheckpointOrObjectHoldsOne() throws Exception {
    ChildProcess.Result driver =
        SparkHome.DEFAULT
            .submit(
                Project.file("integration-tests/target/test-classes"),
                ShowEverything.class.getName(),
                List.of(s3.endpoint(), directory.toString()))
            .await();
    String local =
        contents(
            FileUtils.listFiles(directory.toFile(), null, true).stream()
                .map(File::toPath)
                .toList());
    String stored = contents(s3.objects("lake"));

    assertThat(driver.exitCode()).isZero();
    assertThat(StringUtils.countMatches(driver.stdout(), "It failed:")).isEqualTo(7);
    assertNoSecret(
        driver.stdout(), "== Physical Plan ==", "403 Forbidden", "cannot be a table property");
    assertNoSecret(driver.stderr(), "Submitting ResultStage");
    assertNoSecret(local, "AppendData", "spark.lance.storage.account_key", "batchWatermarkMs");
    assertNoSecret(stored, "spark.operation", "clone.source");
    assertThat(driver.stdout() + stored).doesNotContain(ShowEverything.REFUSED_KEY);
  }

  /** {@code marks} show that the text is what it should be. */
  private static void assertNoSecret(String text, String... marks) {
    assertThat(marks).allMatch(text::contains);
    assertThat(
            text.lines()
                .filter(
                    line ->
                        line.contains(S3Proxy.SECRET) || line.contains(ShowEverything.ACCOUNT_KEY)))
        .isEmpty();
  }

  private static String contents(List<Path> files) throws IOException {
    StringBuilder all = new StringBuilder();
    for (Path file : files) {
      all.append(Files.readString(file, StandardCharsets.ISO_8859_1));
    }
    return all.toString();
  }
}
