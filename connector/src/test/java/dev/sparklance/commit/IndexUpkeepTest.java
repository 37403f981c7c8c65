package dev.sparklance.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.commit.change.Change;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.option.Options;
import dev.sparklance.schema.Fields;
import dev.sparklance.search.SearchFixture;
import dev.sparklance.table.Operation;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;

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
