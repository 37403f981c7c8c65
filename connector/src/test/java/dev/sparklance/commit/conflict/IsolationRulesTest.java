package dev.sparklance.commit.conflict;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sparklance.engine.ConflictException;
import dev.sparklance.engine.ref.History;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.TableMetadata;
import dev.sparklance.testing.Tables;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Which commits a statement can follow, without a session or a table. It has read the even
 * fragments.
 */
class IsolationRulesTest {
  private record Commit(History.Origin origin, TableMetadata before, TableMetadata after)
      implements ConcurrentCommit {
    @Override
    public long version() {
      return after.version();
    }

    @Override
    public Optional<History.Origin> findOrigin() {
      return Optional.of(origin);
    }
  }

  private static final DataFragment READ = Tables.fragment(0, 10);
  private static final DataFragment UNREAD = Tables.fragment(1, 10);

  private TableMetadata latest = Tables.version(1, List.of(READ, UNREAD));
  private long fragmentsLookedAt;

  private final Isolation isolation =
      new Isolation(
          new TableRef("t", new Location("file", "", "/t"), StorageOptions.NONE),
          new ReadSet() {
            @Override
            public long countIn(TableMetadata version, List<DataFragment> fragments) {
              fragmentsLookedAt += fragments.size();
              return DataFragment.liveRows(
                  fragments.stream().filter(fragment -> fragment.id() % 2 == 0).toList());
            }

            @Override
            public boolean isRewrittenIn(
                TableMetadata before, TableMetadata after, FragmentDiff.Pair fragment) {
              return countIn(after, List.of(fragment.after())) > 0;
            }
          });

  @Test
  void aChangeConflictsOnlyIfItTouchesWhatWasRead() {
    commit("Delete", READ, Tables.deleting(3, UNREAD));
    commit("Update", READ, rewritten(UNREAD), Tables.fragment(3, 5));
    assertThatThrownBy(
            () ->
                commit(
                    "Delete", Tables.deleting(1, READ), rewritten(UNREAD), Tables.fragment(3, 5)))
        .isInstanceOf(ConflictException.class)
        .hasMessageContaining("a concurrent delete (version 4) of rows that it had read");
  }

  @Test
  void anAppendIsOrderedAfterTheStatementUntilAChangeFollowsIt() {
    commit("Append", READ, UNREAD, Tables.fragment(2, 5));
    commit("CreateIndex", READ, UNREAD, Tables.fragment(2, 5));
    assertThatThrownBy(
            () -> commit("Delete", READ, Tables.deleting(1, UNREAD), Tables.fragment(2, 5)))
        .hasMessageContaining("an append of rows that it would have read");
  }

  @Test
  void aCompactionChangesNoRowButARestoreChangesAll() {
    commit("Rewrite", Tables.fragment(2, 20));
    assertThatThrownBy(() -> commit("Restore", Tables.fragment(2, 20)))
        .hasMessageContaining("a concurrent restore");
  }

  @Test
  void aCheckLooksAtEachRewrittenFragmentOnce() {
    DataFragment[] many =
        IntStream.range(0, 50_000)
            .mapToObj(i -> Tables.fragment(2 * i + 1, 10))
            .toArray(DataFragment[]::new);
    commit("Rewrite", many);
    commit(
        "Update",
        Arrays.stream(many).map(IsolationRulesTest::rewritten).toArray(DataFragment[]::new));
    assertThat(fragmentsLookedAt).isEqualTo(many.length);
  }

  private static DataFragment rewritten(DataFragment fragment) {
    return fragment.withColumnsOf(Tables.fragment(-1, fragment.storedRows()));
  }

  private void commit(String operation, DataFragment... fragments) {
    TableMetadata before = latest;
    latest = Tables.version(before.version() + 1, List.of(fragments));
    isolation.check(new Commit(new History.Origin("", operation, Map.of()), before, latest));
  }
}
