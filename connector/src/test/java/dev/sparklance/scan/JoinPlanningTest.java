package dev.sparklance.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.Column;
import io.trino.tpcds.column.ColumnType;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.QueryExecution;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runtime filters speed joins up, and neither change their rows nor make their plans huge. */
@Tag("slow")
class JoinPlanningTest extends LanceTest {
  /** Spark's copy of these queries has two variants. */
  private static final Set<Integer> IN_TWO_PARTS = Set.of(14, 23, 24, 39);

  /** The generator's names that Spark's queries spell otherwise. */
  private static final Map<String, String> SPELLINGS =
      Map.of("c_last_review_date_sk", "c_last_review_date");

  /** Without any runtime filter, the largest plan has a few hundred operators. */
  private static final int MOST_OPERATORS = 5_000;

  @Test
  void everyQueryOfTpcDsIsPlanned() throws IOException {
    sql("USE cat");
    Table.getBaseTables().forEach(this::create);
    List<String> names = new ArrayList<>();
    for (int number = 1; number <= 99; number++) {
      names.addAll(
          IN_TWO_PARTS.contains(number)
              ? List.of("q" + number + "a", "q" + number + "b")
              : List.of("q" + number));
    }
    for (String name : names) {
      try (InputStream text = getClass().getResourceAsStream("/tpcds/" + name + ".sql")) {
        QueryExecution query = spark.sql(new String(text.readAllBytes(), UTF_8)).queryExecution();
        assertThat(operators(query.optimizedPlan())).as(name).isLessThan(MOST_OPERATORS);
        assertThat(query.executedPlan().toString()).as(name).contains("Lance version");
      }
    }
  }

  @Test
  void aLongChainOfJoinsFiltersTheLargestTable() {
    sql(
        "CREATE TABLE cat.small USING lance AS SELECT id, id % 50 next FROM range(100)",
        "CREATE TABLE cat.large USING lance AS SELECT id FROM range(5000)");
    String query =
        "SELECT sum(l.id) FROM cat.small t0 %s JOIN cat.large l ON l.id = t25.next WHERE t0.id %% 51 = 7"
            .formatted(
                IntStream.range(0, 25)
                    .mapToObj(i -> "JOIN cat.small t%d ON t%1$d.id = t%d.next".formatted(i + 1, i))
                    .collect(Collectors.joining(" ")));

    LogicalPlan plan = spark.sql(query).queryExecution().optimizedPlan();
    assertThat(operators(plan)).isLessThan(MOST_OPERATORS);
    assertThat(plan.toString()).containsPattern("(?s)Filter [^\n]*dynamicpruning.*large");
    assertThat(rows(query)).containsExactly("15");
  }

  private static int operators(LogicalPlan plan) {
    int[] count = {0};
    plan.foreachWithSubqueries(
        node -> {
          count[0]++;
          return scala.runtime.BoxedUnit.UNIT;
        });
    return count[0];
  }

  /** Fact tables are the largest, as they are at any scale. */
  private void create(Table table) {
    spark
        .range(0, table.getName().matches(".*_(sales|returns)|inventory") ? 50 : 5, 1, 1)
        .selectExpr(
            Arrays.stream(table.getColumns()).map(JoinPlanningTest::value).toArray(String[]::new))
        .write()
        .format("lance")
        .saveAsTable(table.getName());
  }

  private static String value(Column column) {
    ColumnType type = column.getType();
    String value =
        switch (type.getBase()) {
          case IDENTIFIER -> "id";
          case INTEGER -> "int(id)";
          case DATE -> "date_from_unix_date(int(id))";
          case DECIMAL ->
              "CAST(id AS DECIMAL(%d, %d))"
                  .formatted(type.getPrecision().get(), type.getScale().get());
          default -> "string(id)";
        };
    return value + " AS " + SPELLINGS.getOrDefault(column.getName(), column.getName());
  }
}
