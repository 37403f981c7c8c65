package dev.sparklance.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;

/** Random ALTERs, backfills and upkeep of cat.t, with the same done to its model. */
final class UpkeepSteps {
  private record Tagged(String tag, List<TableModel.Line> lines) {}

  private final Random random;
  private final TableModel model;
  private final Function<String, List<String>> rows;
  private final List<Tagged> tags = new ArrayList<>();
  private int names;

  UpkeepSteps(Random random, TableModel model, Function<String, List<String>> rows) {
    this.random = random;
    this.model = model;
    this.rows = rows;
  }

  void step() {
    String name = "x" + names++;
    switch (random.nextInt(14)) {
      case 0 -> run("CALL cat.system.compact('t', max_rows_per_file => 40)");
      case 1 -> run("CALL cat.system.cleanup('t', retain_last => 2)");
      case 2 -> {
        run("CALL cat.system.create_tag('t', '%s')".formatted(name));
        tags.add(new Tagged(name, List.copyOf(model.lines)));
      }
      case 3 -> restore();
      case 4 -> branch(name);
      case 5 ->
          run(
              "CALL cat.system.add_columns('t', map('%s', 'n'))".formatted(name),
              "ALTER TABLE cat.t DROP COLUMN n",
              "ALTER TABLE cat.t RENAME COLUMN %s TO n".formatted(name),
              "ALTER TABLE cat.t ALTER COLUMN n AFTER id");
      case 6 ->
          run(
              "CALL cat.system.set_type('t', 'id', '%s')"
                  .formatted(random.nextBoolean() ? "int64" : "int32"));
      case 7 -> backfill();
      default -> {}
    }
  }

  private void restore() {
    if (!tags.isEmpty()) {
      Tagged past = tags.get(random.nextInt(tags.size()));
      run("CALL cat.system.restore('t', '%s')".formatted(past.tag()));
      model.lines = new ArrayList<>(past.lines());
    }
  }

  private void branch(String name) {
    TableModel.Condition where = model.condition();
    run(
        "CALL cat.system.create_branch('t', '%s')".formatted(name),
        "DELETE FROM cat.t.branch_%s WHERE %s".formatted(name, where.sql()));
    assertThat(rows.apply("SELECT %s FROM cat.t.branch_%s".formatted(TableModel.COLUMNS, name)))
        .isEqualTo(
            model.lines.stream()
                .filter(where.holds().negate())
                .map(Object::toString)
                .sorted()
                .toList());
  }

  private void backfill() {
    TableModel.Condition where = model.condition();
    run(
        "CREATE OR REPLACE TEMPORARY VIEW fresh AS SELECT _rowaddr, 3 n FROM cat.t WHERE "
            + where.sql(),
        "CALL cat.system.update_columns_from('t', 'fresh', '_rowaddr')");
    model.lines.replaceAll(
        line ->
            where.holds().test(line)
                ? new TableModel.Line(line.id(), 3, line.tag(), line.x())
                : line);
  }

  private void run(String... statements) {
    Arrays.stream(statements).forEach(SparkSession.active()::sql);
  }
}
