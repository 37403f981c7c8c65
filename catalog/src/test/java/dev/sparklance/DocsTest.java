package dev.sparklance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.RunCases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The SQL in the manual runs, and gives the rows that the manual shows. They follow their statement
 * as lines that start with {@code -->}, where {@code …} stands for a value that changes from run to
 * run.
 */
class DocsTest extends LanceTest {
  private static final Pattern SQL_BLOCK = Pattern.compile("```sql\n(.*?)```", Pattern.DOTALL);

  private static final Pattern STATEMENT =
      Pattern.compile("(.*?);\n((?:--> [^\n]*\n)*)", Pattern.DOTALL);

  static Stream<Path> pagesWithSql() throws IOException {
    List<Path> pages = new ArrayList<>();
    for (String name : files("../docs")) {
      if (name.endsWith(".md")
          && SQL_BLOCK.matcher(Files.readString(Path.of("../docs", name))).find()) {
        pages.add(Path.of("../docs", name));
      }
    }
    return pages.stream();
  }

  @ParameterizedTest
  @MethodSource("pagesWithSql")
  void everyStatementGivesTheRowsShown(Path page) throws IOException {
    String script =
        SQL_BLOCK
            .matcher(Files.readString(page))
            .results()
            .map(block -> block.group(1))
            .collect(Collectors.joining());
    assertThat(STATEMENT.matcher(script).replaceAll(""))
        .as("text after the last statement")
        .isBlank();
    for (MatchResult found : STATEMENT.matcher(script).results().toList()) {
      String statement = found.group(1);
      List<String> shown =
          found.group(2).lines().map(line -> line.substring("--> ".length())).toList();
      List<String> result =
          spark.sql(statement.replace("/data/", dir + "/")).collectAsList().stream()
              .map(row -> RunCases.fields(row, " | "))
              .toList();
      assertThat(result).as(statement).hasSameSizeAs(shown);
      boolean ordered = statement.matches("(?s).*(ORDER BY|_search\\().*");
      if (ordered) {
        assertThat(result)
            .as(statement)
            .zipSatisfy(shown, (row, line) -> assertThat(row).matches(pattern(line)));
      } else {
        shown.forEach(
            line -> assertThat(result).as(statement).anyMatch(row -> row.matches(pattern(line))));
      }
    }
  }

  private static String pattern(String line) {
    return Pattern.quote(line).replace("…", "\\E[^|]+\\Q");
  }
}
