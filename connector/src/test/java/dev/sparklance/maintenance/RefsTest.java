package dev.sparklance.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.History;
import dev.sparklance.engine.ref.Refs;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.OtherClient;
import dev.sparklance.testing.Racers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.lance.Ref;
import org.lance.ipc.ScanOptions;

/** Tags, branches and clones that are nested, race, or come from another client. */
class RefsTest extends LanceTest {
  @BeforeEach
  void createTable() {
    sql("CREATE TABLE cat.t USING lance AS SELECT id, concat('word', id) AS s FROM range(10)");
  }

  @Test
  void aBranchNamedMainInAnotherCaseIsNotMain() {
    OtherClient.change(pathOf("t"), table -> table.createBranch("Main", Ref.ofMain(1)).close());
    sql("DELETE FROM cat.t.branch_Main WHERE id > 0");
    sql("CALL cat.system.create_tag('t.branch_Main', 'small')");

    assertThat(rows("SELECT count(*) FROM cat.t")).containsExactly("10");
    assertThat(rows("SELECT count(*) FROM cat.t.branch_main")).containsExactly("10");
    assertThat(rows("SELECT id FROM cat.t VERSION AS OF 'small'")).containsExactly("0");
    assertFails("SELECT * FROM cat.t.branch_MAIN").contains("'MAIN'", "[main, Main]");
    assertFails("CALL cat.system.drop_branch('t', 'main')").contains("main");
    assertThat(rows("SELECT name FROM cat.t.branches")).containsExactly("Main");
  }

  @Test
  void aTagThatIsANumberIsNotTakenForThatVersion() {
    sql("DELETE FROM cat.t WHERE id > 1", "DELETE FROM cat.t WHERE id > 0");
    OtherClient.change(
        pathOf("t"),
        table -> {
          table.tags().create("2", Ref.ofMain(1));
          table.tags().create("3", Ref.ofMain(3));
          table.tags().create("20240131", Ref.ofMain(2));
        });

    assertFails("SELECT * FROM cat.t VERSION AS OF '2'").contains("tag", "'+2'", "'+1'");
    assertFails("CALL cat.system.restore('t', '2')").contains("tag", "'+2'");
    assertThat(rows("SELECT count(*) FROM cat.t VERSION AS OF '+2'")).containsExactly("2");
    assertThat(rows("SELECT count(*) FROM cat.t VERSION AS OF '20240131'")).containsExactly("2");
    assertThat(rows("SELECT count(*) FROM cat.t VERSION AS OF 3")).containsExactly("1");
  }

  @Test
  void ofRacingTagsOfOneNameOneIsMade() throws InterruptedException {
    Refs refs = new Refs(snapshot(pathOf("t")));
    for (int round = 0; round < 20; round++) {
      String name = "tag" + round;
      assertThat(Racers.race(4, racer -> refs.createTag(name)))
          .hasSize(3)
          .allMatch(failure -> failure.getMessage().contains("already"));
    }
    long tagged = OtherClient.ask(pathOf("t"), table -> table.tags().getVersion("tag0"));
    assertThat(tagged).isEqualTo(1);
  }

  @Test
  void ofRacingBranchesOfOneNameOneIsMade() throws InterruptedException {
    sql("DELETE FROM cat.t WHERE id > 0");
    Snapshot latest = snapshot(pathOf("t"));
    List<Refs> starts = List.of(new Refs(History.numbered(latest, 1)), new Refs(latest));
    for (int round = 0; round < 20; round++) {
      String name = "branch" + round;
      assertThat(Racers.race(2, racer -> starts.get(racer).createBranch(name))).hasSize(1);
      assertThat(Snapshot.latest(starts.get(0).branch(name)).version())
          .isEqualTo(starts.get(0).requireBranch(name).version());
    }
  }

  @Test
  void aRenamedCloneKeepsItsFilesAndFreesItsFirstName() {
    sql(
        "CALL cat.system.clone('t', target => 'copy')",
        "ALTER TABLE cat.copy RENAME TO kept",
        "INSERT OVERWRITE cat.t VALUES (-1, 'new')",
        "CALL cat.system.clone('t', target => 'copy')",
        "DROP TABLE cat.copy",
        "CALL cat.system.cleanup('t', retain_last => 1)");
    assertThat(rows("SELECT count(s), max(s) FROM cat.kept")).containsExactly("10|word9");
    assertFails("DROP TABLE cat.t").contains("clones read its files");
  }

  @Test
  void nestedBranchesAndClonesFindTheIndexesOfEachAncestor() {
    sql(
        "CREATE INDEX by_id ON cat.t USING btree (id)",
        "CALL cat.system.create_branch('t', 'one')",
        "CREATE INDEX by_s ON cat.t.branch_one USING bitmap (s)",
        "CALL cat.system.create_branch('t.branch_one', 'two')",
        "CALL cat.system.clone('t.branch_two', target => 'third')",
        "CALL cat.system.clone('third', target => 'fourth')");
    for (String path : List.of(pathOf("t") + "/tree/two", pathOf("third"), pathOf("fourth"))) {
      assertIndexesWork(path);
    }
  }

  /** lance-core makes these as it did for earlier releases of the connector. */
  @Test
  void aNestedBranchWithMisplacedIndexesIsReadAndThenMended() {
    sql(
        "CREATE INDEX by_id ON cat.t USING btree (id)",
        "CALL cat.system.create_branch('t', 'one')",
        "CREATE INDEX by_s ON cat.t.branch_one USING bitmap (s)");
    OtherClient.change(
        pathOf("t") + "/tree/one", one -> one.createBranch("two", Ref.ofBranch("one", 3)).close());

    assertThat(rows("SELECT s FROM cat.t.branch_two WHERE id = 5")).containsExactly("word5");
    sql("DELETE FROM cat.t.branch_two WHERE id = 6");
    assertIndexesWork(pathOf("t") + "/tree/two");
    sql("CALL cat.system.restore('t.branch_two', 3)");
    assertIndexesWork(pathOf("t") + "/tree/two");
  }

  @Test
  void aRestoredCloneStillFreesItsSource() {
    sql(
        "CALL cat.system.clone('t', target => 'copy')",
        "CALL cat.system.restore('copy', 1)",
        "DROP TABLE cat.copy");
    assertThat(rows("SELECT name FROM cat.t.tags")).isEmpty();
  }

  @Test
  void aCleanupKeepsTheFilesOfABranchThatSpellsThePathAnotherWay() throws IOException {
    Path link = Files.createSymbolicLink(dir.resolve("link"), Path.of(pathOf("t")));
    OtherClient.change(link.toString(), table -> table.createBranch("old", Ref.ofMain(1)).close());
    sql(
        "INSERT OVERWRITE cat.t VALUES (-1, 'new')",
        "CALL cat.system.cleanup('t', retain_last => 1)");

    assertThat(rows("SELECT count(s), max(s) FROM cat.t.branch_old")).containsExactly("10|word9");
    assertThat(rows("SELECT name FROM cat.t.tags")).isEmpty();
  }

  private void assertIndexesWork(String path) {
    assertThat(snapshot(path).indexes()).hasSize(2);
    for (String filter : List.of("id = 5", "s = 'word5'")) {
      assertThat(OtherClient.column(path, "s", new ScanOptions.Builder().filter(filter)))
          .containsExactly("word5");
      assertThat(rows(load(path).where(filter))).containsExactly("5|word5");
    }
  }
}
