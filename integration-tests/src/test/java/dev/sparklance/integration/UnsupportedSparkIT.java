package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.integration.harness.ChildProcess;
import dev.sparklance.integration.harness.Project;
import dev.sparklance.integration.harness.SparkHome;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnsupportedSparkIT {
  private static final String REFUSAL =
      "spark-lance needs Spark 4 with Scala 2.13, and this is Spark 3.5.10. Run the job on Spark"
          + " 4.";

  @TempDir Path directory;

  @Test
  void everyUseOfLanceIsRefusedPlainlyAndOtherFormatsStillWork() throws Exception {
    List<String> options = new ArrayList<>(SparkHome.withBundle(List.of()));
    options.addAll(List.of("--conf", "spark.sql.catalog.cat=dev.sparklance.catalog.LanceCatalog"));
    options.addAll(List.of("--conf", "spark.sql.warehouse.dir=" + directory.resolve("warehouse")));

    ChildProcess.Result result =
        SparkHome.UNSUPPORTED
            .submit(
                options,
                Project.testClasses(),
                TryEveryEntry.class.getName(),
                List.of(directory.toString()))
            .await();

    assertThat(result.stdout().lines())
        .as(result.stderr())
        .containsExactly(
            "parquet: 3",
            "write: " + REFUSAL,
            "read: " + REFUSAL,
            "stream: " + REFUSAL,
            "path: " + REFUSAL,
            "name: " + REFUSAL,
            "metastore: " + REFUSAL);
    assertThat(result.stderr()).contains(REFUSAL).doesNotContain("NoSuchMethodError");
    assertThat(directory.resolve("lance/_versions")).doesNotExist();
  }
}
