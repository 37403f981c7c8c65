package dev.sparklance.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.commit.change.Change;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.LanceFragments;
import dev.sparklance.option.Options;
import dev.sparklance.schema.Fields;
import dev.sparklance.search.SearchFixture;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;
import org.lance.operation.Merge;
import org.lance.operation.Operation;
import org.lance.operation.Update;

/** The keeper sees any change's operation, whichever statement made it. */
class IndexKeeperTest extends SearchFixture {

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
  void segmentsGoBeforeTheirColumnIsRewrittenInPlace() {
    create(300);
    sql("CREATE INDEX near ON cat.t (v)", "CREATE INDEX words ON cat.t USING fts (body)");
    commit(
        latest ->
            Update.builder()
                .updatedFragments(LanceFragments.toLance(latest.fragments().subList(0, 1)))
                .fieldsModified(new long[] {2, 3})
                .updateMode(Optional.of(Update.UpdateMode.RewriteColumns))
                .build());
    assertThat(indexes()).containsExactly("near|ivf_sq|[v]|150", "words|fts|[body]|300");
    refresh();
    assertThat(matching("w7", "")).containsExactly("7");
    assertThat(nearest(5, "")).isEqualTo(trulyNearest(5, "true"));
  }

  private void alter(UnaryOperator<Field> edit) {
    commit(
        latest ->
            Merge.builder()
                .fragments(LanceFragments.toLance(latest.fragments()))
                .schema(
                    latest
                        .schema()
                        .withFields(latest.schema().fields().stream().map(edit).toList())
                        .arrow())
                .build());
  }

  private void commit(Function<Snapshot, Operation> operation) {
    Committer.commit(
        new Change(snapshot(pathOf("t")).table(), List.of()) {
          @Override
          public Proposal on(Snapshot latest) {
            return new Proposal(operation.apply(latest), CommitNote.of("test"));
          }
        },
        Options.of(Map.of()));
  }
}
