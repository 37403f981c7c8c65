package dev.sparklance.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.engine.Native;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.NodeTables;
import dev.sparklance.testing.OtherClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.junit.jupiter.api.Test;
import org.lance.Dataset;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;
import org.lance.memwal.InitializeMemWalParams;
import org.lance.memwal.MergedGeneration;
import org.lance.merge.MergeInsertParams;

/** Tables to whose write-ahead log another client may have sent rows. */
class MemWalTest extends LanceTest {
  @Test
  void aTableWithLoggedRowsIsNeitherReadNorChanged() throws IOException {
    NodeTables.copy("newer/logged", pathOf("t"));
    List<String> before = files(pathOf("t"));
    for (String statement :
        List.of(
            "SELECT * FROM cat.t",
            "SELECT count(*) FROM cat.t",
            "SELECT * FROM text_search('cat.t', 'word6')",
            "DELETE FROM cat.t WHERE id = 6",
            "TRUNCATE TABLE cat.t",
            "INSERT INTO cat.t VALUES (6, 'new', 0)",
            "REPLACE TABLE cat.t (id INT) USING lance",
            "CALL cat.system.clone('t', target => 'copy')",
            "CALL cat.system.create_branch('t', 'trial')")) {
      assertFails(statement).as(statement).contains("cat.default.t", "MemWAL", "ignore_mem_wal");
    }
    assertThat(files(pathOf("t"))).isEqualTo(before);
    assertThat(rows("SELECT count(*) FROM cat.t.history")).containsExactly("3");
    assertThat(rows("SELECT count(*) FROM cat.t VERSION AS OF 1")).containsExactly("5");
    assertThat(rows("SELECT count(*) FROM cat.t WITH (ignore_mem_wal = true)"))
        .containsExactly("5");
  }

  @Test
  void rowsCountAsLoggedBeforeTheirWriterFlushesThem() throws IOException {
    NodeTables.copy("newer/logged", pathOf("t"));
    // The shard's second manifest records the flush.
    Files.delete(shard().resolve("manifest/01" + "0".repeat(62) + ".binpb"));
    assertFails("SELECT * FROM cat.t").contains("MemWAL");
  }

  @Test
  void aTableIsUsableOnceItsLoggedRowsAreMerged() throws Exception {
    NodeTables.copy("newer/logged", pathOf("t"));
    String generation = shard().toFile().list((folder, name) -> name.endsWith("_gen_1"))[0];
    try (Dataset logged = OtherClient.open(shard().resolve(generation).toString());
        LanceScanner scan =
            logged.newScan(new ScanOptions.Builder().columns(List.of("id", "s", "n")).build());
        ArrowArrayStream rows = ArrowArrayStream.allocateNew(Native.allocator())) {
      Data.exportArrayStream(Native.allocator(), scan.scanBatches(), rows);
      MergeInsertParams merge =
          new MergeInsertParams(List.of("id"))
              .markGenerationsAsMerged(
                  List.of(new MergedGeneration(shard().getFileName().toString(), 1)));
      OtherClient.change(pathOf("t"), table -> table.mergeInsert(merge, rows).dataset().close());
    }
    sql("DELETE FROM cat.t WHERE id < 4", "ALTER TABLE cat.t ADD COLUMN extra INT");
    assertThat(rows("SELECT id FROM cat.t")).containsExactly("4", "5", "6");
    boolean keepsKey =
        OtherClient.ask(
            pathOf("t"), table -> table.getLanceSchema().fields().get(0).isUnenforcedPrimaryKey());
    assertThat(keepsKey).isTrue();
  }

  /** lance-spark records a table's partitioning in such an index. */
  @Test
  void anEmptyMemWalIndexIsKeptAndStandsInNoWay() {
    sql("CREATE TABLE cat.t USING lance AS SELECT id, id % 2 AS day FROM range(0, 4, 1, 2)");
    OtherClient.change(
        pathOf("t"),
        table -> table.initializeMemWal(new InitializeMemWalParams().withIdentitySharding("day")));
    sql(
        "INSERT INTO cat.t VALUES (4, 0)",
        "DELETE FROM cat.t WHERE id = 1",
        "ALTER TABLE cat.t ADD COLUMN extra INT",
        "CREATE INDEX by_id ON cat.t USING btree (id)",
        "CALL cat.system.compact('t')");
    assertThat(rows("SELECT id FROM cat.t")).containsExactly("0", "2", "3", "4");
    assertThat(OtherClient.ask(pathOf("t"), Dataset::memWalIndexDetails)).isPresent();
  }

  private Path shard() {
    return Path.of(pathOf("t"), "_mem_wal").toFile().listFiles()[0].toPath();
  }
}
