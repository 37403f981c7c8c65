package dev.sparklance.integration.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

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

  /** The tests' own classes, some of which are programs. */
  public static Path testClasses() {
    return file("integration-tests/target/test-classes");
  }

  /** Iceberg and Delta, with what they depend on. */
  public static List<Path> otherFormats() throws IOException {
    return jarsOf("formats");
  }

  /** hadoop-aws and hadoop-azure, with what they depend on. */
  static List<Path> cloudClients() throws IOException {
    return jarsOf("clouds");
  }

  private static List<Path> jarsOf(String runtime) throws IOException {
    try (Stream<Path> jars = Files.list(runtimeJars(runtime))) {
      return jars.sorted().toList();
    }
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

  /** A new directory that lasts until the build is cleaned. */
  static Path scratch(String name) throws IOException {
    return Files.createTempDirectory(file("integration-tests/target"), name + "-");
  }

  static Path logs() {
    return ROOT.resolve("integration-tests/target/logs");
  }
}
