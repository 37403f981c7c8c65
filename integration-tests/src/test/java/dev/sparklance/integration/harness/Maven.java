package dev.sparklance.integration.harness;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The project's Maven, with a local repository of its own. The build's repository is only read, so
 * nothing is installed there, and little is fetched again.
 */
public record Maven(Path repository) {
  public void run(Path project, String... arguments) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Project.file("mvnw").toString(),
                "--batch-mode",
                "--no-transfer-progress",
                "-Dmaven.repo.local=" + repository,
                "-Dmaven.repo.local.tail=" + System.getProperty("spark-lance.maven.repository")));
    command.addAll(List.of(arguments));
    ChildProcess.start("maven", new ProcessBuilder(command).directory(project.toFile()))
        .awaitSuccess();
  }
}
