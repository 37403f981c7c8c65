package dev.sparklance.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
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

  @Test
  void rowsOfOneNameTakeTheirFiguresInOrder() {
    String table = "| ms | A |\n| --- | ---: |\n| join | %d |\n| join | %d |\n";

    assertThat(Publish.update(table.formatted(1, 2), table.formatted(3, 4)))
        .isEqualTo(table.formatted(3, 4));
  }

  @Test
  void aRowThatNoPageHasIsNamed() {
    String header = "| ms | A |\n| --- | ---: |\n";

    assertThat(
            Publish.unshown(
                List.of(header + "| scan | 1 |", header + "| write | 2 |"),
                "Spark\n\n" + header + "| write | 2 |\n| renamed | 3 |\n"))
        .containsExactly("| renamed | 3 |");
  }
}
