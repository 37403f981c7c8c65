package dev.sparklance.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.commit.change.Change;
import dev.sparklance.commit.change.MoveRows;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.commit.Publisher;
import dev.sparklance.option.Options;
import dev.sparklance.schema.Fields;
import dev.sparklance.search.SearchFixture;
import dev.sparklance.table.Operation;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.namespace.model.CreateTableVersionRequest;
import org.lance.namespace.model.TableVersion;

/** The upkeep sees any change's operation, whichever statement made it. */
class IndexUpkeepTest extends SearchFixture {

  @Test
  void aDefinitionOutlivesANewFieldIdAndFollowsARename() {
    create(30);
    sql("CREATE INDEX i ON cat.t (n)");
    alter(field -> field.getName().equals("n") ? Fields.with(field, Fields.ID, "20") : field);
    assertThat(indexes()).containsExactly("i|btree|[n]|30");
    alter(field -> field.getName().equals("n") ? Fields.withName(field, "m") : field);
    assertThat(indexes()).containsExactly("i|btree|[m]|30");
    assertThat(refresh()).containsExactly("i|rebuilt|30");
  }

  @Test
  void segmentsGoWhenTheirColumnIsRewrittenInPlace() {
    create(300);
    sql("CREATE INDEX near ON cat.t (v)", "CREATE INDEX words ON cat.t USING fts (body)");
    commit(
        latest ->
            new Operation.Update(
                List.of(), latest.fragments().subList(0, 1), List.of(), List.of(2, 3)));
    assertThat(indexes()).containsExactly("near|ivf_sq|[v]|150", "words|fts|[body]|300");
    refresh();
    assertThat(matching("w7", "")).containsExactly("7");
    assertThat(nearest(5, "")).isEqualTo(trulyNearest(5, "true"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DELETE FROM cat.t WHERE id >= 0",
        "ALTER TABLE cat.t RENAME COLUMN n TO m",
        "DROP INDEX by_n ON cat.t",
        "CREATE OR REPLACE TABLE cat.t USING lance AS SELECT 1 id"
      })
  void whatKeepsTheIndexesTakesNoVersionOfItsOwn(String statement) {
    create(30);
    sql(
        "CREATE INDEX near ON cat.t USING ivf_flat (v)",
        "CREATE INDEX by_n ON cat.t (n)",
        "CALL cat.system.set_type('t', 'n', 'DECIMAL(20, 0)')");
    long before = version("t");
    sql(statement);
    assertThat(version("t")).isEqualTo(before + 1);
  }

  @Test
  void aCompactionThatFailsLeavesItsIndexAsItWas() {
    sql(
        "CREATE TABLE cat.t USING lance TBLPROPERTIES (enable_stable_row_ids = true) AS SELECT id"
            + " FROM range(0, 30, 1, 3)",
        "CREATE INDEX i ON cat.t (id)",
        "INSERT INTO cat.t VALUES (30)");
    Snapshot base = snapshot(pathOf("t"));
    Change change =
        new MoveRows(base, List.of(new Operation.Rewrite.Group(base.fragments(), List.of())));
    Publisher broken =
        new Publisher() {
          @Override
          public TableVersion publish(CreateTableVersionRequest staged) throws IOException {
            throw new IOException("the disk is full");
          }

          @Override
          public TableVersion locate(long version) {
            return Publisher.of(base.table()).locate(version);
          }

          @Override
          public boolean failureIsFinal() {
            return true;
          }
        };
    assertFails(() -> new Committer(change, Options.of(Map.of()), broken).commit())
        .contains("the disk is full");
    assertThat(version("t")).isEqualTo(base.version());
    assertThat(indexes()).containsExactly("i|btree|[id]|1");
  }

  private void alter(UnaryOperator<Field> edit) {
    commit(
        latest ->
            new Operation.Merge(
                latest.schema().withFields(latest.schema().fields().stream().map(edit).toList()),
                latest.fragments()));
  }

  private void commit(Function<Snapshot, Operation> operation) {
    Committer.commit(
        new Change(snapshot(pathOf("t"))) {
          @Override
          public Proposal describe(Snapshot latest) {
            return new Proposal(operation.apply(latest), CommitNote.of("test"));
          }
        },
        Options.of(Map.of()));
  }
}
