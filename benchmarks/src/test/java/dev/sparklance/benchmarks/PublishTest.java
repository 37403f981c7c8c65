package dev.sparklance.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PublishTest {
  @Test
  void aRowTakesTheFiguresOfItsNameAndHeader() {
    String page =
        """
        Text

        | ms | A |
        | --- | ---: |
        | scan | 1 |
        | write | 2 |

        | MB | A |
        | --- | ---: |
        | scan | 3 |
        """;
    String output =
        """
        | ms | A |
        | --- | ---: |
        | other | 8 |
        | scan | 9 |
        """;

    assertThat(Publish.update(page, output))
        .isEqualTo(page.replace("| scan | 1 |", "| scan | 9 |"));
  }
}
