package dev.sparklance.integration.harness;

import java.nio.file.Files;
import java.nio.file.Path;

/** Finds what the build has made. */
public final class Project {
  private static final Path ROOT = Path.of(System.getProperty("project.root")).normalize();

  private Project() {}

  public static Path bundle() {
    return file("bundle/target/spark-lance-bundle.jar");
  }

  public static Path examples() {
    return file("examples/target/spark-lance-examples.jar");
  }

  public static Path file(String relativePath) {
    Path file = ROOT.resolve(relativePath);
    if (!Files.exists(file)) {
      throw new IllegalStateException(file + " is missing. Run ./mvnw verify -Pintegration.");
    }
    return file;
  }

  /** The jars that a module of integration-tests/runtimes has fetched. */
  static Path runtimeJars(String name) {
    return file("integration-tests/runtimes/target/" + name + "/jars");
  }

  static Path logs() {
    return ROOT.resolve("integration-tests/target/logs");
  }
}
