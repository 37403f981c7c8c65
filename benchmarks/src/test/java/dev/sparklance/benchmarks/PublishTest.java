package dev.sparklance.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PublishTest {
  @Test
  void aRowTakesTheFiguresOfItsNameAndHeader() {
    String page =
        "Text\n\n"
            + "| ms | A |\n"
            + "| --- | ---: |\n"
            + "| scan | 1 |\n"
            + "| write | 2 |\n\n"
            + "| MB | A |\n"
            + "| --- | ---: |\n"
            + "| scan | 3 |\n";
    String output = "Spark\n\n| ms | A |\n| --- | ---: |\n| other | 8 |\n| scan | 9 |\n";
    assertThat(Publish.update(page, output))
        .isEqualTo(page.replace("| scan | 1 |", "| scan | 9 |"));
  }
}
