package dev.sparklance.differential;

import static java.util.stream.Collectors.joining;

import dev.sparklance.differential.HashedColumn.Use;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Random queries and changes of the table {@code $t}, which has an id and the hashed columns. */
final class RandomSql {
  /** A statement, and a query of the rows that the table has after it. */
  record Change(String statement, String result) {}

  private final Random random;
  private final long salt;
  private long ids;

  RandomSql(Random random) {
    this.random = random;
    salt = random.nextInt();
  }

  /** A query of rows with new ids. */
  String newRows(int count) {
    ids += count;
    return rows("range(%d, %d, 1, 1)".formatted(ids - count, ids), salt);
  }

  /** The same with only three columns set, which makes a table large at little cost. */
  String newSparseRows(int count) {
    return HashedColumn.ALL.stream()
        .map(HashedColumn::name)
        .map(name -> List.of("flag", "small", "word").contains(name) ? name : "NULL AS " + name)
        .collect(joining(", ", "SELECT id, ", " FROM (" + newRows(count) + ")"));
  }

  /** Queries of few rows, which are compared row by row. */
  List<String> smallQueries() {
    return List.of(
        "SELECT * FROM $t WHERE id IN (%d, %d, %d)".formatted(id(), id(), id()),
        "SELECT %s FROM $t WHERE %s"
            .formatted(columns(), equality(pick(List.of("n", "big", "price", "at")))),
        "SELECT count(*) FROM $t WHERE " + condition(2),
        "SELECT min(%s), max(%<s), count(%<s), count(*) FROM $t WHERE %s"
            .formatted(column(Use.ORDERED).name(), pick(List.of("true", "flag", condition(0)))),
        "SELECT flag, count(*), max(big) FROM $t WHERE month(day) <> %d GROUP BY flag"
            .formatted(1 + random.nextInt(12)),
        "SELECT min(id), max(id) FROM $t",
        "SELECT min(n), max(n) FROM $t");
  }

  /** Queries whose rows are compared by a checksum. */
  List<String> largeQueries() {
    String key = column(Use.KEY).name();
    String summed = column(Use.SUMMED).name();
    String ordered = column(Use.ORDERED).name();
    long first = id();
    return List.of(
        "SELECT %s FROM $t".formatted(columns()),
        "SELECT %s FROM $t WHERE %s".formatted(columns(), condition(2)),
        "SELECT %s FROM $t WHERE %s AND %s".formatted(columns(), condition(0), condition(1)),
        "SELECT %s FROM $t WHERE id BETWEEN %d AND %d"
            .formatted(columns(), first, first + random.nextInt(1 << random.nextInt(16))),
        "SELECT id, flag, word FROM $t WHERE small > %d".formatted(-20_000 - random.nextInt(9999)),
        "SELECT %s, flag f, count(*), sum(%s), min(%s), max(%3$s), count(%s) FROM $t WHERE %s GROUP BY 1, 2"
            .formatted(
                key,
                summed,
                ordered,
                column(Use.KEY).name(),
                random.nextBoolean() ? "true" : condition(1)),
        "SELECT DISTINCT id, flag, %s k FROM $t".formatted(key),
        "SELECT %s FROM $t ORDER BY %s %s NULLS %s, id LIMIT %d"
            .formatted(
                columns(),
                random.nextBoolean() ? ordered : key,
                pick(List.of("ASC", "DESC")),
                pick(List.of("FIRST", "LAST")),
                random.nextBoolean() ? 1 + random.nextInt(99) : 33_000 + random.nextInt(9_999)),
        "SELECT %s FROM $t JOIN (SELECT id * %d id FROM range(2000) WHERE id %% 3 = 1) USING (id)"
            .formatted(columns(), 1 + random.nextInt(80)));
  }

  /** A window of rows, which depends on the order of the table. */
  String window() {
    return "LIMIT %d OFFSET %d".formatted(1 + random.nextInt(50_000), random.nextInt(60_000));
  }

  Change delete() {
    String condition =
        "%s AND pmod(hash(id, %d), %d) = 0".formatted(condition(1), id(), 2 + random.nextInt(9));
    return new Change(
        "DELETE FROM $t WHERE " + condition,
        "SELECT * FROM $t WHERE (%s) IS NOT TRUE".formatted(condition));
  }

  Change update() {
    HashedColumn assigned = pick(HashedColumn.ALL);
    String value = assigned.valueOrNull("id", id());
    String condition =
        "%s AND pmod(hash(id), %d) = 0".formatted(condition(1), pick(List.of(1, 3, 500)));
    return new Change(
        "UPDATE $t SET %s = %s WHERE %s".formatted(assigned.name(), value, condition),
        "SELECT %s FROM $t".formatted(replacing(assigned, condition, value)));
  }

  /** It deletes and updates by the target's booleans, and inserts. */
  Change merge() {
    HashedColumn assigned = pick(HashedColumn.ALL);
    int step = pick(List.of(7, 11, 401));
    ids += 1_000;
    String source =
        "(%s)"
            .formatted(rows("range(%d, %d, %d)".formatted(random.nextInt(step), ids, step), id()));
    return new Change(
        "MERGE INTO $t t USING %s s ON t.id = s.id WHEN MATCHED AND t.flag AND t.info.ok THEN DELETE WHEN MATCHED THEN UPDATE SET %s = s.%2$s WHEN NOT MATCHED THEN INSERT *"
            .formatted(source, assigned.name()),
        "SELECT %s FROM $t LEFT JOIN (SELECT id matched, %s given FROM %s) ON id = matched WHERE (matched IS NOT NULL AND flag AND info.ok) IS NOT TRUE UNION ALL SELECT * FROM %3$s s ANTI JOIN $t USING (id)"
            .formatted(
                replacing(assigned, "matched IS NOT NULL", "given"), assigned.name(), source));
  }

  /** The id and some other columns, or fields of them. */
  String columns() {
    List<String> names =
        new ArrayList<>(HashedColumn.ALL.stream().map(HashedColumn::name).toList());
    names.addAll(List.of("info.ok", "info.label", "items.k"));
    Collections.shuffle(names, random);
    return "id, " + String.join(", ", names.subList(0, 1 + random.nextInt(4)));
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static String rows(String ids, long salt) {
    return HashedColumn.ALL.stream()
        .map(column -> column.valueOrNull("id", salt) + " AS " + column.name())
        .collect(joining(", ", "SELECT id, ", " FROM " + ids));
  }

  private static String replacing(HashedColumn assigned, String condition, String value) {
    return HashedColumn.ALL.stream()
        .map(HashedColumn::name)
        .map(
            name ->
                name.equals(assigned.name())
                    ? "IF(%s, %s, %s) AS %3$s".formatted(condition, value, name)
                    : name)
        .collect(joining(", ", "id, ", ""));
  }

  private String condition(int depth) {
    if (depth > 0 && random.nextBoolean()) {
      return "%s(%s %s %s)"
          .formatted(
              pick(List.of("", "", "NOT ")),
              condition(depth - 1),
              pick(List.of("AND", "OR")),
              condition(depth - 1));
    }
    if (random.nextInt(6) == 0) {
      return "%s IS %sNULL".formatted(pick(HashedColumn.ALL).name(), pick(List.of("", "NOT ")));
    }
    HashedColumn column = pick(tested().toList());
    return switch (random.nextInt(5)) {
      case 0 ->
          "%s %sIN (%s, %s)"
              .formatted(
                  column.name(), pick(List.of("", "NOT ")), literal(column), literal(column));
      case 1 -> "%s BETWEEN %s AND %s".formatted(column.name(), literal(column), literal(column));
      default ->
          "%s %s %s"
              .formatted(
                  column.name(),
                  pick(List.of("<", "<=", ">", ">=", "=", "<>", "<=>")),
                  literal(column));
    };
  }

  private String equality(String name) {
    return name
        + " = "
        + literal(tested().filter(column -> column.name().equals(name)).findFirst().orElseThrow());
  }

  /** A value that some row has, or had. */
  private String literal(HashedColumn column) {
    return "(" + column.value(id() + "L", salt) + ")";
  }

  private static Stream<HashedColumn> tested() {
    return HashedColumn.ALL.stream().flatMap(column -> column.tested().stream());
  }

  private HashedColumn column(Use use) {
    return pick(HashedColumn.ALL.stream().filter(column -> column.use() == use).toList());
  }

  private long id() {
    return random.nextLong(ids);
  }
}
