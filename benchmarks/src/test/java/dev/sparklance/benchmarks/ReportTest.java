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
        .contains("| upsert | 100 | - | 500 | 250 | - | - | 2.50x Delta | 2x | met |");
  }

  @Test
  void beatingOnlyTheSlowerPeerMissesTheTarget() {
    assertThat(report(Map.of(LANCE, took(100.), ICEBERG, took(140., 160.), DELTA, took(900.))))
        .contains("| 1.50x Iceberg | 2x | missed |");
  }

  @Test
  void targetIsNotMetWhilePeerIsLeftOut() {
    assertThat(report(Map.of(LANCE, took(100.), DELTA, took(900.))))
        .contains("| 9.00x Delta | 2x | - |");
  }

  @Test
  void aFloorExcusesOnlyATargetThatIsUnderIt() {
    assertThat(report(Map.of(LANCE, took(110.), DELTA, took(150.), Floors.Kind.SPARK, took(100.))))
        .contains("| near the floor |");
    assertThat(report(Map.of(LANCE, took(130.), DELTA, took(150.), Floors.Kind.SPARK, took(100.))))
        .contains("| missed |");
    assertThat(report(Map.of(LANCE, took(110.), DELTA, took(210.), Floors.Kind.SPARK, took(100.))))
        .contains("| missed |");
    assertThat(report(Map.of(LANCE, took(110.), DELTA, took(150.), Floors.Kind.CORE, took(400.))))
        .contains("| missed |");
  }

  @Test
  void noFloorExcusesBeingSlowerThanAPeer() {
    assertThat(report(Map.of(LANCE, took(110.), DELTA, took(90.), Floors.Kind.CORE, took(100.))))
        .contains("| missed |");
  }

  @Test
  void noTargetOnS3IsUnderTwice() {
    Report report = new Report(true);

    report.add(
        "one day",
        List.of(Target.timesParquet(1.2), Target.timesParquet(10)),
        Map.of(LANCE, took(100.), Format.PARQUET, took(170.)));

    assertThat(report.markdown()).contains("| 1.70x Parquet | 2x Parquet, 10x Parquet | missed |");
  }

  @Test
  void aSuiteNamesTheQueriesThatAnyPeerWins() {
    Report report = new Report(false);

    report.addSuite(
        "TPC",
        Target.timesParquet(1.3),
        Map.of(
            "Q1", Map.of(LANCE, took(100.), Format.PARQUET, took(800.), DELTA, took(400.)),
            "Q2", Map.of(LANCE, took(100.), Format.PARQUET, took(400.), DELTA, took(80.)),
            "Q3", Map.of(LANCE, took(100.), Format.PARQUET, took(200.), DELTA, took(250.))));

    assertThat(report.markdown())
        .contains("| TPC, geometric mean | 100 | 400 | - | 200 | - | - | 4.00x Parquet |")
        .contains("| TPC | 3 | 0.80x (Q2) | 2.00x (Q3) | 4.00x (Q1) | Q2 |");
  }

  private static Measurement took(Double... millis) {
    return new Measurement(List.of(millis));
  }

  private static String report(Map<Contender, Measurement> results) {
    Report report = new Report(false);
    report.add("upsert", List.of(Target.timesIcebergAndDelta(2)), results);
    return report.markdown();
  }
}
