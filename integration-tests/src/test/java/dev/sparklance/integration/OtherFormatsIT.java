package dev.sparklance.integration;

import dev.sparklance.integration.harness.Project;
import dev.sparklance.integration.harness.SparkHome;
import dev.sparklance.integration.harness.SqlCases;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Lance, Iceberg and Delta in one session, with each of the others as {@code spark_catalog}. */
class OtherFormatsIT {
  private static final String DELTA = "org.apache.spark.sql.delta.catalog.DeltaCatalog";
  private static final String ICEBERG = "org.apache.iceberg.spark.SparkSessionCatalog";

  @TempDir Path directory;

  @Test
  void withDeltaAsSparksCatalog() throws Exception {
    SqlCases.named("beside-iceberg", "beside-delta", "foreign-session-catalog")
        .assertAllPass(SparkHome.DEFAULT, Project.otherFormats(), settings(DELTA));
  }

  @Test
  void withIcebergAsSparksCatalog() throws Exception {
    Map<String, Object> settings = settings(ICEBERG);
    settings.put("spark.sql.catalog.spark_catalog.type", "hadoop");
    settings.put("spark.sql.catalog.spark_catalog.warehouse", directory.resolve("session"));

    SqlCases.named("iceberg-as-session-catalog", "foreign-session-catalog")
        .assertAllPass(SparkHome.DEFAULT, Project.otherFormats(), settings);
  }

  private Map<String, Object> settings(String sessionCatalog) {
    return new HashMap<>(
        Map.of(
            "spark.sql.extensions",
            "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions,"
                + "io.delta.sql.DeltaSparkSessionExtension",
            "spark.sql.catalog.spark_catalog",
            sessionCatalog,
            "spark.sql.catalog.ice",
            "org.apache.iceberg.spark.SparkCatalog",
            "spark.sql.catalog.ice.type",
            "hadoop",
            "spark.sql.catalog.ice.warehouse",
            directory.resolve("iceberg"),
            "spark.databricks.delta.snapshotPartitions",
            1,
            "test.directory",
            directory));
  }
}
