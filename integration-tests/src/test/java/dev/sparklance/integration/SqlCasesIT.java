package dev.sparklance.integration;

import dev.sparklance.integration.harness.Azurite;
import dev.sparklance.integration.harness.Project;
import dev.sparklance.integration.harness.SparkHome;
import dev.sparklance.integration.harness.SqlCases;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The SQL acceptance cases, with one bundle on every Spark that it supports. */
class SqlCasesIT {
  @RegisterExtension static final Azurite azurite = new Azurite(false);

  /** A run keeps about one core busy, so two go side by side. */
  @TestFactory
  Stream<DynamicTest> everyCasePasses() {
    ExecutorService runner = Executors.newFixedThreadPool(2);
    Map<String, Future<?>> runs = new LinkedHashMap<>();
    runs.put("Azure", runner.submit(() -> runOnAzure()));
    SparkHome.all()
        .forEach(spark -> runs.put("Spark " + spark.version(), runner.submit(() -> runOn(spark))));
    runner.shutdown();
    return runs.entrySet().stream()
        .map(run -> DynamicTest.dynamicTest(run.getKey(), run.getValue()::get));
  }

  private static Void runOn(SparkHome spark) throws Exception {

    List<String> names = new ArrayList<>(List.of("sparks-catalog"));
    int minor = Integer.parseInt(spark.version().split("\\.", 3)[1]);
    names.add(minor == 0 ? "spark-4.0" : "recursion-since-spark-4.1");
    IntStream.rangeClosed(1, minor).forEach(each -> names.add("since-spark-4." + each));
    List<Path> files = new ArrayList<>(SqlCases.named(names.toArray(String[]::new)).files());
    // SqlCasesTest runs the common cases on the default Spark.
    if (!spark.equals(SparkHome.DEFAULT)) {
      Path directory = Project.file("catalog/src/test/resources/cases");
      try (DirectoryStream<Path> common = Files.newDirectoryStream(directory, "*.sql")) {
        common.forEach(files::add);
      }
    }

    new SqlCases(files).assertAllPass(spark, List.of(), Map.of());
    return null;
  }

  /** Only the cases that change tables, since all would take Azurite over four minutes. */
  private static Void runOnAzure() throws Exception {
    Map<String, Object> settings =
        new HashMap<>(Map.of("spark.sql.catalog.cat.root", "az://" + Azurite.CONTAINER + "/cases"));
    azurite
        .storageOptions()
        .forEach((key, value) -> settings.put("spark.sql.catalog.cat." + key, value));
    new SqlCases(
            Stream.of("dml", "layout", "upkeep")
                .map(name -> Project.file("catalog/src/test/resources/cases/" + name + ".sql"))
                .toList())
        .assertAllPass(SparkHome.DEFAULT, List.of(), settings);
    return null;
  }
}
