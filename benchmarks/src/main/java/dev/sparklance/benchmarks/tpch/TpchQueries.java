package dev.sparklance.benchmarks.tpch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;

/** TPC-H's queries, as the generator's jar has them, in Spark's dialect. */
public final class TpchQueries {
  public static final int COUNT = 22;

  /** A table's name in a FROM list. Two queries also call a column {@code nation}. */
  private static final Pattern FROM_LIST =
      Pattern.compile("\\bFROM\\s+(\\w+( \\w+)?(,| LEFT OUTER JOIN) )*\\w+");

  private static final Pattern TABLE =
      Pattern.compile("\\b(" + String.join("|", TpchData.TABLES) + ")\\b");

  private TpchQueries() {}

  /** {@code tableName} says what to call each of TPC-H's tables. */
  public static String text(int number, UnaryOperator<String> tableName) {
    String sql =
        read(number)
            .replaceAll("--.*", "")
            .replaceAll("\\s+", " ")
            .replaceAll("decimal '([\\d.]+)'", "$1")
            .replaceAll("CREATE OR REPLACE VIEW (\\w+) AS (.*?);", "WITH $1 AS ($2)");
    return FROM_LIST
        .matcher(sql)
        .replaceAll(
            list ->
                Matcher.quoteReplacement(
                    TABLE
                        .matcher(list.group())
                        .replaceAll(
                            table -> Matcher.quoteReplacement(tableName.apply(table.group())))));
  }

  private static String read(int number) {
    try {
      return IOUtils.toString(TpchTable.class.getResource("queries/q" + number + ".sql"), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
