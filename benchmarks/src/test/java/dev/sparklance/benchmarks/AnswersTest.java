package dev.sparklance.benchmarks;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.Test;

class AnswersTest {
  private static final List<Row> PARQUET =
      List.of(RowFactory.create("a", 0.3), RowFactory.create("b", null));

  @Test
  void rowOrderAndRoundingErrorsDoNotMatter() {
    assertThatNoException()
        .isThrownBy(() -> compare(RowFactory.create("b", null), RowFactory.create("a", 0.1 + 0.2)));
  }

  @Test
  void differentValueFailsTheRun() {
    assertThatThrownBy(
            () -> compare(RowFactory.create("a", 0.300001), RowFactory.create("b", null)))
        .hasMessageContainingAll("Q6", "Lance", "Parquet", "0.300001");
  }

  @Test
  void missingRowFailsTheRun() {
    assertThatThrownBy(() -> compare(RowFactory.create("a", 0.3))).hasMessageContaining("differ");
  }

  private static void compare(Row... lance) {
    Answers.requireSame("Q6", Map.of(Format.LANCE, List.of(lance), Format.PARQUET, PARQUET));
  }
}
