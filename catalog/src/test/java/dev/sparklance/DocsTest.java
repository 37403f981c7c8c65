package dev.sparklance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The SQL in the manual runs. */
class DocsTest extends LanceTest {
  private static final Pattern SQL_BLOCK = Pattern.compile("```sql\n(.*?)```", Pattern.DOTALL);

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
  void everyStatementRunsAndEveryQueryFindsRows(Path page) throws IOException {
    List<String> statements =
        SQL_BLOCK
            .matcher(Files.readString(page))
            .results()
            .flatMap(block -> Arrays.stream(block.group(1).split(";\n")))
            .toList();
    for (String statement : statements) {
      List<Row> result = spark.sql(statement.replace("/data/", dir + "/")).collectAsList();
      if (statement.strip().matches("(?s)(SELECT|CALL) .*")) {
        assertThat(result).as(statement).isNotEmpty();
      }
    }
  }
}
