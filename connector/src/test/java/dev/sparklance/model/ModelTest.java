package dev.sparklance.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.History;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.OtherClient;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lance.index.IndexType;
import org.lance.index.OptimizeOptions;

/** Random statements leave a Lance table and a model of it with the same rows. */
@Tag("slow")
class ModelTest extends LanceTest {
  private static final int STEPS = 30;

  @ParameterizedTest
  @CsvSource({"1,false,false", "2,false,true", "3,true,false", "4,true,true"})
  void theTableAndTheModelAgree(long seed, boolean indexed, boolean stableRowIds)
      throws NoSuchTableException {
    Random random = new Random(seed);
    TableModel model = new TableModel(random);
    model.lines.addAll(model.source());
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES ('v.lance.type' = 'vector(2)', max_rows_per_file = 12, enable_stable_row_ids = %s) AS %s"
            .formatted(stableRowIds, TableModel.select(model.lines)));
    if (indexed) {
      OtherClient.index(pathOf("t"), "id", IndexType.BTREE);
      OtherClient.index(pathOf("t"), "n", IndexType.BTREE);
      OtherClient.index(pathOf("t"), "tag", IndexType.BITMAP);
    }
    UpkeepSteps upkeep = new UpkeepSteps(random, model, this::rows);
    for (int i = 0; i < STEPS; i++) {
      long before = version("t");
      TableModel.Step step = model.change();
      // A table this small would always have its rows moved.
      sql("SET spark.lance.update_mode=" + (i % 3 == 0 ? "rows" : "columns"));
      sql(step.sql());
      assertThat(changesAfter(before)).as(step.sql()).isEqualTo(step.changed() ? 1 : 0);
      maintain(random);
      upkeep.step();
      LayoutSteps.perform(spark, pathOf("t"), model, random);
      if (indexed) {
        IndexSteps.perform(spark, random);
        IndexSteps.assertSearchesAgree(spark, model.lines, random);
      }
      for (TableModel.Condition where :
          List.of(new TableModel.Condition("true", line -> true), model.condition())) {
        assertThat(rows("SELECT %s FROM cat.t WHERE %s".formatted(TableModel.COLUMNS, where.sql())))
            .as("%s after step %d: %s", where.sql(), i, step.sql())
            .isEqualTo(
                model.lines.stream().filter(where.holds()).map(Object::toString).sorted().toList());
        IntSummaryStatistics ids =
            model.lines.stream()
                .filter(where.holds())
                .mapToInt(TableModel.Line::id)
                .summaryStatistics();
        assertThat(rows("SELECT count(id), min(id), max(id) FROM cat.t WHERE " + where.sql()))
            .as("%s after step %d", where.sql(), i)
            .containsExactly(
                ids.getCount() == 0
                    ? "0|NULL|NULL"
                    : ids.getCount() + "|" + ids.getMin() + "|" + ids.getMax());
      }
    }
  }

  /** Work that must change no answer. */
  private void maintain(Random random) {
    switch (random.nextInt(8)) {
      case 0 -> OtherClient.compact(pathOf("t"));
      case 1, 2 ->
          OtherClient.change(
              pathOf("t"), // lance-core 7 aborts on a text index from which its own compaction has
              // taken a word.
              dataset ->
                  dataset.optimizeIndices(
                      OptimizeOptions.builder()
                          .indexNames(
                              dataset.listIndexes().stream()
                                  .filter(name -> !name.equals("words"))
                                  .toList())
                          .build()));
      default -> {}
    }
  }

  /** Leaves out the versions that keep an index's definition ahead of a write. */
  private long changesAfter(long version) {
    Snapshot latest = snapshot(pathOf("t"));
    return LongStream.rangeClosed(version + 1, latest.version())
        .mapToObj(each -> CommitNote.operation(History.origin(latest.table(), each).orElseThrow()))
        .count();
  }
}
