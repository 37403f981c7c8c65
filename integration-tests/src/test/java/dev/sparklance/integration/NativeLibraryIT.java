package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.integration.harness.ChildProcess;
import dev.sparklance.integration.harness.Project;
import dev.sparklance.integration.harness.SparkHome;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What loading lance-core does to the JVMs of an application. */
class NativeLibraryIT {
  @TempDir Path directory;

  @Test
  void eachJvmSizesThePoolByItsCoresAndAnUncaughtExceptionIsPrinted() throws Exception {
    List<String> options = new ArrayList<>(SparkHome.withBundle(List.of()));
    options.addAll(List.of("--master", "local-cluster[1,3,1024]"));
    options.addAll(List.of("--conf", "spark.executor.cores=3"));
    options.addAll(List.of("--conf", "spark.executor.extraClassPath=" + Project.testClasses()));

    ChildProcess.Result result =
        SparkHome.DEFAULT
            .submit(
                options,
                Map.of("JAVA_TOOL_OPTIONS", "-XX:ActiveProcessorCount=6"),
                Project.testClasses(),
                ShowThreadsAndFail.class.getName(),
                List.of(directory.resolve("t.lance").toString()))
            .await();

    assertThat(result.stdout().lines())
        .as(result.stderr())
        .containsExactly("driver 6", "executor 3");
    assertThat(result.stderr())
        .contains(
            "Exception in thread \"main\" java.lang.IllegalStateException: the user's own mistake");
    assertThat(result.exitCode()).isEqualTo(1);
  }
}
