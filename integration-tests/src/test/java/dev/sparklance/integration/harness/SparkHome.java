package dev.sparklance.integration.harness;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One release of Spark, as installed by integration-tests/runtimes. */
public record SparkHome(String version) {
  /** The release that the connector is compiled against. */
  public static final SparkHome DEFAULT =
      new SparkHome(System.getProperty("spark-lance.spark.version"));

  /** A release that the bundle refuses. It is built on Scala 2.12. */
  public static final SparkHome UNSUPPORTED = new SparkHome("3.5.10");

  /** The releases that the bundle supports. */
  public static List<SparkHome> all() {
    return List.of(new SparkHome("4.0.5"), DEFAULT, new SparkHome("4.2.1"), new SparkHome("4.3.0"));
  }

  public Path jars() {
    return Project.runtimeJars("spark-" + version);
  }

  /** Does what {@code spark-submit --jars BUNDLE --class MAIN APPLICATION ARGUMENTS} does. */
  public ChildProcess submit(Path application, String mainClass, List<String> arguments)
      throws IOException {
    return submit(withBundle(List.of()), application, mainClass, arguments);
  }

  /** The options of spark-submit that add the bundle, and these jars after it. */
  public static List<String> withBundle(List<Path> others) {
    return List.of(
        "--jars",
        Stream.concat(Stream.of(Project.bundle()), others.stream())
            .map(jar -> jar.toUri().toString())
            .collect(Collectors.joining(",")));
  }

  /** Does what {@code spark-submit OPTIONS --class MAIN APPLICATION ARGUMENTS} does. */
  public ChildProcess submit(
      List<String> options, Path application, String mainClass, List<String> arguments)
      throws IOException {
    return submit(options, Map.of(), application, mainClass, arguments);
  }

  /** Does the same with more environment variables. */
  public ChildProcess submit(
      List<String> options,
      Map<String, String> variables,
      Path application,
      String mainClass,
      List<String> arguments)
      throws IOException {
    String classPath = jars() + File.separator + "*";
    String resource = application.toString();
    if (application.toFile().isDirectory()) {
      // spark-submit takes only jars, so a directory of classes goes on the driver's class path.
      classPath += File.pathSeparator + application;
      resource = "spark-internal";
    }
    Path logging = Project.file("integration-tests/src/test/resources/log4j2.properties");
    List<String> command =
        new ArrayList<>(List.of(System.getProperty("spark-lance.jvm.args").split(" ")));
    // The optimizing compiler costs a short run more than it gives back.
    command.addAll(List.of("-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m"));
    command.addAll(List.of("-Dlog4j2.configurationFile=" + logging, "-cp", classPath));
    command.addAll(List.of("org.apache.spark.deploy.SparkSubmit", "--master", "local[2]"));
    command.addAll(List.of("--conf", "spark.ui.enabled=false"));
    command.addAll(List.of("--conf", "spark.driver.host=127.0.0.1"));
    command.addAll(options);
    command.addAll(List.of("--class", mainClass, resource));
    command.addAll(arguments);
    return ChildProcess.java("spark-" + version, command, variables);
  }
}
