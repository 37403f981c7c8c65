package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.integration.harness.ChildProcess;
import dev.sparklance.integration.harness.Maven;
import dev.sparklance.integration.harness.Project;
import dev.sparklance.integration.harness.SparkHome;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code ./mvnw install} leaves, used in the three ways of docs/install.md. */
class InstallIT {
  private static final String VERSION = System.getProperty("spark-lance.version");
  private static final String MAIN = "com.example.Application";

  @TempDir static Path home;
  private static Maven maven;
  private static Path application;

  @TempDir Path directory;

  @BeforeAll
  static void installACopyAndBuildAnApplicationOnIt() throws Exception {
    maven = new Maven(home.resolve("repository"));
    Path clone = copy("", "clone");
    maven.run(clone, "install", "-Dmaven.test.skip", "-pl", "bundle", "-am");
    FileUtils.deleteDirectory(clone.toFile());

    application = copy("integration-tests/src/test/application", "application");
    maven.run(application, "package", "-Dspark-lance.version=" + VERSION);
  }

  @Test
  void throughJars() throws Exception {
    Path jar =
        maven
            .repository()
            .resolve(
                "dev/sparklance/spark-lance-bundle/%1$s/spark-lance-bundle-%1$s.jar"
                    .formatted(VERSION));

    assertWorks(submit(List.of("--jars", jar.toUri().toString())));
  }

  @Test
  void throughPackages() throws Exception {
    // In place of Spark's default resolvers, the first of which reads ~/.m2 in the same way.
    Path settings =
        Files.writeString(
            directory.resolve("ivysettings.xml"),
            """
            <ivysettings>
              <settings defaultResolver="installed"/>
              <resolvers>
                <ibiblio name="installed" m2compatible="true" root="%s"/>
              </resolvers>
            </ivysettings>
            """
                .formatted(maven.repository().toUri()));
    Path ivy = directory.resolve("ivy");

    assertWorks(
        submit(
            List.of(
                "--packages", "dev.sparklance:spark-lance-bundle:" + VERSION,
                "--conf", "spark.jars.ivySettings=" + settings,
                "--conf", "spark.jars.ivy=" + ivy)));
    assertThat(ivy.resolve("jars").toFile().list())
        .containsExactly("dev.sparklance_spark-lance-bundle-" + VERSION + ".jar");
  }

  @Test
  void asAMavenDependency() throws Exception {
    String classPath = Files.readString(application.resolve("target/classpath"));
    assertThat(classPath.split(File.pathSeparator))
        .filteredOn(jar -> jar.matches(".*[/\\\\][^/\\\\]*lance[^/\\\\]*\\.jar"))
        .singleElement()
        .asString()
        .startsWith(maven.repository().toString());

    List<String> command =
        new ArrayList<>(List.of(System.getProperty("spark-lance.jvm.args").split(" ")));
    command.addAll(List.of("-Dspark.master=local[2]", "-Dspark.driver.host=127.0.0.1"));
    command.addAll(List.of("-Dspark.ui.enabled=false", "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of("-cp", applicationJar() + File.pathSeparator + classPath));
    command.addAll(List.of(MAIN, directory.resolve("t").toString()));
    assertWorks(ChildProcess.java("application", command));
  }

  @Test
  void theManualNamesThisVersion() throws IOException {
    assertThat(Files.readString(Project.file("docs/install.md")))
        .contains("spark-lance-bundle:" + VERSION, "<version>" + VERSION + "</version>");
  }

  private ChildProcess submit(List<String> options) throws IOException {
    return SparkHome.DEFAULT.submit(
        options, applicationJar(), MAIN, List.of(directory.resolve("t").toString()));
  }

  private static void assertWorks(ChildProcess run) throws InterruptedException {
    ChildProcess.Result result = run.await();
    assertThat(result.exitCode()).as(result.stderr()).isZero();
    assertThat(result.stdout().lines())
        .contains("nearest: [[8], [6]]", "joined: 99", "versions: 2");
    assertThat(result.stderr())
        .doesNotContainIgnoringCase("panicked", "deprecat", "future release");
  }

  private static Path applicationJar() {
    return application.resolve("target/application.jar");
  }

  /** The sources in a directory of the project, without anything that was built. */
  private static Path copy(String source, String name) throws IOException {
    Path copy = home.resolve(name);
    FileUtils.copyDirectory(
        Project.file(source).toFile(),
        copy.toFile(),
        file -> !Set.of("target", ".git").contains(file.getName()));
    return copy;
  }
}
