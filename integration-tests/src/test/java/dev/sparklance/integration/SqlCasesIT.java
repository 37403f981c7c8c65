package dev.sparklance.integration;

import dev.sparklance.integration.harness.Project;
import dev.sparklance.integration.harness.SparkHome;
import dev.sparklance.integration.harness.SqlCases;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The SQL acceptance cases, with one bundle on every Spark that it supports. */
class SqlCasesIT {
  @ParameterizedTest
  @MethodSource("dev.sparklance.integration.harness.SparkHome#all")
  void everyCasePasses(SparkHome spark) throws Exception {
    String ofThisRelease = spark.version().startsWith("4.0.") ? "spark-4.0" : "since-spark-4.1";
    List<Path> files = new ArrayList<>(SqlCases.named(ofThisRelease, "sparks-catalog").files());
    if (!spark.version().startsWith("4.0.")) {
      files.addAll(SqlCases.named("recursion").files());
    }
    if (!spark.version().matches("4\\.[01]\\..*")) {
      files.addAll(SqlCases.named("since-spark-4.2").files());
    }
    Path directory = Project.file("catalog/src/test/resources/cases");
    try (DirectoryStream<Path> common = Files.newDirectoryStream(directory, "*.sql")) {
      common.forEach(files::add);
    }

    new SqlCases(files).assertAllPass(spark, List.of(), Map.of());
  }
}
