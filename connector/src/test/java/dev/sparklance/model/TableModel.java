package dev.sparklance.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** A table in memory, and random statements that do the same to it and to the table cat.t. */
final class TableModel {
  /** The vector is always (x, 1). */
  record Line(int id, Integer n, String tag, float x) {
    String values() {
      return "(%d, CAST(%s AS INT), '%s', array(%sF, 1F))".formatted(id, n, tag, x);
    }

    @Override
    public String toString() {
      return "%d|%s|%s|[%s,1.0]".formatted(id, n == null ? "NULL" : n, tag, x);
    }
  }

  record Condition(String sql, Predicate<Line> holds) {}

  /** A statement, and whether it should have made a version. */
  record Step(String sql, boolean changed) {}

  static final String COLUMNS = "id, n, tag, v";
  private static final int KEYS = 60;

  private final Random random;
  List<Line> lines = new ArrayList<>();

  TableModel(Random random) {
    this.random = random;
  }

  Condition condition() {
    int bound = random.nextInt(KEYS);
    int digit = random.nextInt(5);
    String tag = tag();
    return switch (random.nextInt(6)) {
      case 0 ->
          new Condition(
              "id BETWEEN %d AND %d".formatted(bound, bound + 9),
              line -> line.id() >= bound && line.id() <= bound + 9);
      case 1 -> new Condition("id % 5 = " + digit, line -> line.id() % 5 == digit);
      case 2 -> new Condition("n = " + digit, line -> line.n() != null && line.n() == digit);
      case 3 ->
          new Condition(
              "n <> %d AND id < %d".formatted(digit, bound),
              line -> line.n() != null && line.n() != digit && line.id() < bound);
      case 4 ->
          new Condition(
              "(n IS NULL OR id = %d)".formatted(bound),
              line -> line.n() == null || line.id() == bound);
      default -> new Condition("tag = '" + tag + "'", line -> line.tag().equals(tag));
    };
  }

  Step change() {
    Condition where = condition();
    boolean matches = lines.stream().anyMatch(where.holds());
    List<Line> source = source();
    switch (random.nextInt(10)) {
      case 0 -> {
        lines.addAll(source);
        return new Step("INSERT INTO cat.t (%s) %s".formatted(COLUMNS, select(source)), true);
      }
      case 1 -> {
        lines.removeIf(where.holds());
        return new Step("DELETE FROM cat.t WHERE " + where.sql(), matches);
      }
      case 2, 3 -> {
        String tag = tag();
        lines.replaceAll(
            line ->
                where.holds().test(line)
                    ? new Line(
                        line.id(), line.n() == null ? null : (line.n() + 1) % 5, tag, line.x())
                    : line);
        return new Step(
            "UPDATE cat.t SET n = (n + 1) %% 5, tag = '%s' WHERE %s".formatted(tag, where.sql()),
            matches);
      }
      case 4 -> {
        lines = new ArrayList<>(source);
        return new Step("INSERT OVERWRITE cat.t (%s) %s".formatted(COLUMNS, select(source)), true);
      }
      default -> {
        return merge(source, where);
      }
    }
  }

  private Step merge(List<Line> source, Condition stale) {
    boolean updates = random.nextInt(4) > 0;
    boolean inserts = !updates || random.nextInt(4) > 0;
    boolean deletesStale = random.nextInt(4) == 0;
    Map<Integer, Line> byId = source.stream().collect(Collectors.toMap(Line::id, line -> line));
    List<Line> merged = new ArrayList<>();
    boolean changed = false;
    for (Line line : lines) {
      Line match = byId.get(line.id());
      boolean updated = updates && match != null;
      boolean deleted =
          match == null ? deletesStale && stale.holds().test(line) : updates && match.n() == null;
      if (!deleted) {
        merged.add(updated ? new Line(line.id(), match.n(), line.tag(), match.x()) : line);
      }
      changed |= updated || deleted;
    }
    lines.forEach(line -> byId.remove(line.id()));
    changed |= inserts && merged.addAll(byId.values());
    lines = merged;
    return new Step(
        "MERGE INTO cat.t t USING (%s) s ON t.id = s.id".formatted(select(source))
            + (updates
                ? " WHEN MATCHED AND s.n IS NULL THEN DELETE WHEN MATCHED THEN UPDATE SET n = s.n,"
                    + " v = s.v"
                : "")
            + (inserts
                ? " WHEN NOT MATCHED THEN INSERT (%s) VALUES (s.id, s.n, s.tag, s.v)"
                    .formatted(COLUMNS)
                : "")
            + (deletesStale
                ? " WHEN NOT MATCHED BY SOURCE AND " + stale.sql() + " THEN DELETE"
                : ""),
        changed);
  }

  List<Line> source() {
    return random
        .ints(0, KEYS)
        .distinct()
        .limit(5 + random.nextInt(25))
        .mapToObj(
            id ->
                new Line(
                    id,
                    random.nextInt(6) == 0 ? null : random.nextInt(5),
                    tag(),
                    random.nextInt(1_000_000)))
        .toList();
  }

  static String select(List<Line> source) {
    return source.stream()
        .map(Line::values)
        .collect(Collectors.joining(", ", "SELECT * FROM VALUES ", " AS source(" + COLUMNS + ")"));
  }

  private String tag() {
    return List.of("red", "green", "blue", "amber").get(random.nextInt(4));
  }
}
