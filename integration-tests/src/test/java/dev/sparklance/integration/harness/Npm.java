package dev.sparklance.integration.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Installs Node's packages where they last until the build is cleaned. */
final class Npm {
  private Npm() {}

  /** Returns the directory that holds node_modules. */
  static Path install(String name, String... packages) throws IOException, InterruptedException {
    Path directory =
        Files.createDirectories(Project.file("integration-tests/target").resolve(name));
    List<String> command =
        new ArrayList<>(
            List.of(
                "npm",
                "install",
                "--prefix",
                directory.toString(),
                "--no-audit",
                "--no-fund",
                "--ignore-scripts"));
    command.addAll(List.of(packages));
    ChildProcess.start("npm", new ProcessBuilder(command)).awaitSuccess();
    return directory;
  }
}
