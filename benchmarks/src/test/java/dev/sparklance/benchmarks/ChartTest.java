package dev.sparklance.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ChartTest {
  @Test
  void theChartInTheDocsShowsTheirTable() throws IOException {
    assertThat(Files.readString(Path.of("../docs/benchmarks.svg")))
        .as("the chart that benchmarks/run publish draws")
        .contains("write lineitem")
        .isEqualTo(Chart.svg(Files.readString(Path.of("../docs/benchmarks.md"))));
  }
}
