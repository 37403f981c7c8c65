package dev.sparklance.integration.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;

/** The LanceDB client for Node, as another user of our tables. */
public final class NodeClient {
  private static Path home;

  private NodeClient() {}

  /** Runs a script of src/test/node, and returns the lines that it prints. */
  public static List<String> run(String script, String... arguments)
      throws IOException, InterruptedException {
    // Node finds packages beside the script.
    Path copy =
        Files.copy(
            Project.file("integration-tests/src/test/node/" + script),
            install().resolve(script),
            StandardCopyOption.REPLACE_EXISTING);
    List<String> command = new ArrayList<>(List.of("node", copy.toString()));
    command.addAll(List.of(arguments));
    return ChildProcess.start("node", new ProcessBuilder(command)).awaitSuccess().lines().toList();
  }

  private static Path install() throws IOException, InterruptedException {
    if (home == null) {
      home = Npm.install("node", "@lancedb/lancedb@0.40.0", "apache-arrow@18");
    }

    return home;
  }
}
