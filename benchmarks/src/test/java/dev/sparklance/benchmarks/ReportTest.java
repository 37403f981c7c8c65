package dev.sparklance.benchmarks;

import static dev.sparklance.benchmarks.Format.DELTA;
import static dev.sparklance.benchmarks.Format.ICEBERG;
import static dev.sparklance.benchmarks.Format.LANCE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReportTest {
  @Test
  void comparesMediansWithTheFasterPeer() {
    assertThat(report(Map.of(LANCE, took(900., 100., 90.), ICEBERG, took(500.), DELTA, took(250.))))
        .contains("| upsert | 100 | - | 500 | 250 | 2.50x Delta | 2.0x | met |");
  }

  @Test
  void beatingOnlyTheSlowerPeerMissesTheTarget() {
    assertThat(report(Map.of(LANCE, took(100.), ICEBERG, took(140., 160.), DELTA, took(900.))))
        .contains("| 1.50x Iceberg | 2.0x | missed |");
  }

  @Test
  void targetIsNotMetWhilePeerIsLeftOut() {
    assertThat(report(Map.of(LANCE, took(100.), DELTA, took(900.))))
        .contains("| 9.00x Delta | 2.0x | - |");
  }

  private static Measurement took(Double... millis) {
    return new Measurement(List.of(millis), 0);
  }

  private static String report(Map<Format, Measurement> results) {
    Report report = new Report();
    report.add(
        Workload.change("upsert", Source.LINEITEM, Target.timesIcebergAndDelta(2), Step.NOTHING),
        results);
    return report.markdown();
  }
}
