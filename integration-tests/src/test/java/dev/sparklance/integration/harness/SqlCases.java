package dev.sparklance.integration.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Files of SQL with the rows that it must return, in the notation of {@code RunCases}. */
public record SqlCases(List<Path> files) {
  /** Files of integration-tests/src/test/resources/cases. */
  public static SqlCases named(String... names) {
    return new SqlCases(
        Stream.of(names)
            .map(
                name -> Project.file("integration-tests/src/test/resources/cases/" + name + ".sql"))
            .toList());
  }

  /** Runs them through spark-submit, with the bundle and further jars. */
  public void assertAllPass(SparkHome spark, List<Path> jars, Map<String, Object> settings)
      throws IOException, InterruptedException {
    List<String> arguments =
        new ArrayList<>(
            List.of("--format", "lance", "--catalog-class", "dev.sparklance.catalog.LanceCatalog"));
    settings.forEach((key, value) -> arguments.addAll(List.of("--conf", key + "=" + value)));
    long cases = 0;
    for (Path file : files) {
      arguments.add(file.toString());
      cases += Files.readAllLines(file).stream().filter(l -> l.startsWith("-- case:")).count();
    }

    Path runner = Project.file("catalog/target/test-classes");
    String report =
        spark
            .submit(
                SparkHome.withBundle(jars), runner, "dev.sparklance.testing.RunCases", arguments)
            .awaitSuccess();

    assertThat(report.lines()).contains(cases + " passed, 0 failed");
  }
}
