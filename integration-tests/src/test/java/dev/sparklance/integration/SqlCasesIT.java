package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.integration.harness.Project;
import dev.sparklance.integration.harness.SparkHome;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The SQL acceptance cases, with one bundle on every Spark that it supports. */
class SqlCasesIT {
  @ParameterizedTest
  @MethodSource("dev.sparklance.integration.harness.SparkHome#all")
  void everyCasePasses(SparkHome spark) throws Exception {
    List<String> arguments =
        new ArrayList<>(
            List.of("--format", "lance", "--catalog-class", "dev.sparklance.catalog.LanceCatalog"));
    long cases = 0;
    Path directory = Project.file("catalog/src/test/resources/cases");
    try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, "*.sql")) {
      for (Path file : files) {
        arguments.add(file.toString());
        cases += Files.readAllLines(file).stream().filter(l -> l.startsWith("-- case:")).count();
      }
    }

    Path runner = Project.file("catalog/target/test-classes");
    String report = spark.submit(runner, "dev.sparklance.cases.RunCases", arguments).awaitSuccess();

    assertThat(report.lines()).contains(cases + " passed, 0 failed");
  }
}
