package dev.sparklance.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sparklance.commit.change.AppendRows;
import dev.sparklance.commit.change.Change;
import dev.sparklance.commit.change.ChangeProperties;
import dev.sparklance.commit.conflict.ConcurrentCommit;
import dev.sparklance.engine.ConflictException;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.commit.Publisher;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.option.Options;
import dev.sparklance.table.Operation;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.OtherClient;
import dev.sparklance.write.LayoutWriter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lance.namespace.model.CreateTableVersionRequest;
import org.lance.namespace.model.TableVersion;

/** What the committer does when publishing a manifest goes wrong. */
class CommitterTest extends LanceTest {
  private interface Publishing {
    TableVersion publish(CreateTableVersionRequest staged) throws IOException;
  }

  @BeforeEach
  void createTable() {
    sql("CREATE TABLE cat.t USING lance AS SELECT 1 id");
  }

  @Test
  void aCommitWhoseReplyIsLostIsFoundAndNotRepeated() {
    Optional<CommitResult> result =
        appendThrough(
            Map.of(),
            staged -> {
              Publisher.of(snapshot(pathOf("t")).table()).publish(staged);
              OtherClient.change(pathOf("t"), dataset -> dataset.delete("id = 99"));
              throw new IOException("connection reset");
            });
    assertThat(result.orElseThrow().version()).isEqualTo(2);
    assertThat(rows("SELECT * FROM cat.t")).containsExactly("1", "2");
  }

  @Test
  void aCommitOfUnknownOutcomeKeepsItsFiles() {
    AtomicReference<CreateTableVersionRequest> late = new AtomicReference<>();
    assertThatThrownBy(
            () ->
                appendThrough(
                    Map.of(),
                    staged -> {
                      late.set(staged);
                      Files.copy(Path.of("/" + staged.getManifestPath()), dir.resolve("in-flight"));
                      throw new IOException("timed out");
                    }))
        .isInstanceOf(CommitUnknownException.class)
        .hasMessageContaining("timed out");
    assertThat(
            dir.resolve("in-flight")
                .toFile()
                .renameTo(
                    new File(
                        "/"
                            + late.get()
                                .getManifestPath()
                                .replaceFirst("\\.manifest.*", ".manifest"))))
        .isTrue();
    assertThat(rows("SELECT * FROM cat.t")).containsExactly("1", "2");
  }

  @Test
  void aLostRaceIsRetriedAndCounted() {
    AtomicInteger rivals = new AtomicInteger(2);
    appendThrough(
        Map.of(),
        staged -> {
          if (rivals.getAndDecrement() > 0) {
            OtherClient.change(pathOf("t"), dataset -> dataset.delete("id = 99"));
          }
          return Publisher.of(snapshot(pathOf("t")).table()).publish(staged);
        });
    assertThat(
            rows("SELECT version, commit_attempts FROM cat.t.history WHERE operation = 'append'"))
        .containsExactly("4|3");
    assertThat(rows("SELECT * FROM cat.t")).containsExactly("1", "2");
  }

  @Test
  void aChangeSeesEachConcurrentCommitOnceAndIsDescribedOnlyWhenItHasCaughtUp() {
    List<String> steps = new ArrayList<>();
    Change change =
        new Change(snapshot(pathOf("t"))) {
          @Override
          public void check(ConcurrentCommit commit) {
            steps.add("check " + commit.version() + " " + commit.kind());
          }

          @Override
          public boolean prepare(Snapshot latest) {
            steps.add("prepare " + latest.version());
            if (latest.version() == 2) {
              sql("DELETE FROM cat.t WHERE id = 2");
            }
            return latest.version() == 2;
          }

          @Override
          public Proposal describe(Snapshot latest) {
            steps.add("describe " + latest.version());
            return new Proposal(new Operation.UpdateConfig(Map.of()), CommitNote.of("test"));
          }
        };
    sql("INSERT INTO cat.t VALUES (2)");
    assertThat(Committer.commit(change, Options.of(Map.of())).orElseThrow().attempts()).isOne();
    assertThat(steps)
        .containsExactly(
            "check 2 APPEND",
            "prepare 2",
            "check 3 CHANGE",
            "prepare 3",
            "prepare 3",
            "describe 3");
  }

  @Test
  void noChangeLandsOnATableThatWasCreatedAnew() {
    Change change = new ChangeProperties(snapshot(pathOf("t")), Map.of("a", Optional.of("b")));
    sql(
        "DROP TABLE cat.t",
        "CREATE TABLE cat.t USING lance AS SELECT 5 id",
        "INSERT INTO cat.t VALUES (6)");
    assertThatThrownBy(() -> Committer.commit(change, Options.of(Map.of())))
        .isInstanceOf(ConflictException.class)
        .hasMessageContaining("DROP and re-creation");
    assertThat(version("t")).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({"commit_max_attempts,3", "commit_timeout,50ms"})
  void retriesEndAtTheirLimit(String key, String limit) throws IOException {
    assertThatThrownBy(
            () ->
                appendThrough(
                    Map.of(key, limit),
                    staged -> {
                      OtherClient.change(pathOf("t"), dataset -> dataset.delete("id = 99"));
                      return Publisher.of(snapshot(pathOf("t")).table()).publish(staged);
                    }))
        .isInstanceOf(ConflictException.class)
        .hasMessageContainingAll(key, "safe to run it again");
    assertThat(version("t")).isLessThan(20);
    assertThat(rows("SELECT * FROM cat.t")).containsExactly("1");
    assertThat(files(pathOf("t") + "/data")).hasSize(1);
  }

  /** Appends the row 2, publishing as if on an object store. */
  private Optional<CommitResult> appendThrough(Map<String, String> given, Publishing publishing) {
    Snapshot base = snapshot(pathOf("t"));
    Options options = Options.of(given);
    FileSpec files = FileSpec.matching(base, options);
    try (LayoutWriter writer = new LayoutWriter(files, StructType.fromDDL("id INT"))) {
      writer.write(new GenericInternalRow(new Object[] {2}));
      Publisher publisher =
          new Publisher() {
            @Override
            public TableVersion publish(CreateTableVersionRequest staged) throws IOException {
              return publishing.publish(staged);
            }

            @Override
            public TableVersion locate(long version) {
              return Publisher.of(base.table()).locate(version);
            }

            @Override
            public boolean failureIsFinal() {
              return false;
            }
          };
      return new Committer(new AppendRows(base, files, writer.finish()), options, publisher)
          .commit();
    }
  }
}
