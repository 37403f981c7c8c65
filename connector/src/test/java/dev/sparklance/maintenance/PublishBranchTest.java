package dev.sparklance.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.Meanwhile;
import java.util.List;
import org.apache.commons.collections4.ListUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PublishBranchTest extends LanceTest {
  private static final String PUBLISH = "CALL cat.system.publish_branch('t', 'audit')";

  private void create(boolean stableIds) {
    sql(
        "CREATE TABLE cat.t TBLPROPERTIES (enable_stable_row_ids = %s, 'b.lance.type' = 'blob') AS SELECT id, 'old' v, binary(repeat(string(id), 100000)) b FROM range(0, 6, 1, 3)"
            .formatted(stableIds),
        "CREATE INDEX by_id ON cat.t USING btree (id)",
        "CALL cat.system.create_branch('t', 'audit')");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyKindOfChangeBecomesOneVersionThatOutlivesTheBranch(boolean stableIds) throws Exception {
    create(stableIds);
    List<String> untouched = files(pathOf("t") + "/data");
    sql(
        "INSERT INTO cat.t.branch_audit VALUES (7, 'new', binary(repeat('7', 5000000)))",
        "DELETE FROM cat.t.branch_audit WHERE id = 0",
        "UPDATE cat.t.branch_audit SET v = 'changed' WHERE id = 2",
        "ALTER TABLE cat.t.branch_audit ADD COLUMN extra INT",
        "ALTER TABLE cat.t.branch_audit SET TBLPROPERTIES (owner_team = 'ads')",
        "CREATE INDEX by_v ON cat.t.branch_audit USING bitmap (v)");
    String content = "SELECT id, v, md5(b), extra, _rowid FROM cat.t";
    List<String> audited = rows(content + " VERSION AS OF 'audit'");
    assertThat(audited).hasSize(6);
    List<String> ofBranch = files(pathOf("t") + "/tree/audit/data");

    assertThat(rows(PUBLISH)).singleElement().asString().startsWith("3|true");
    assertThat(files(pathOf("t") + "/data"))
        .containsExactlyInAnyOrderElementsOf(ListUtils.union(untouched, ofBranch));
    sql("CALL cat.system.drop_branch('t', 'audit')");
    assertThat(rows("SELECT _change_type, id FROM lance_changes('cat.t', 3)"))
        .containsExactly("delete|0", "delete|2", "insert|2", "insert|7");
    sql("CALL cat.system.cleanup('t', retain_last => 1)");

    assertThat(rows(content)).isEqualTo(audited);
    assertThat(rows("SELECT version, operation FROM cat.t.history"))
        .containsExactly("3|publish_branch");
    assertThat(rows("SELECT name FROM cat.t.indexes")).containsExactly("by_id", "by_v");
    assertThat(rows("SELECT id FROM cat.t WHERE v = 'changed' OR id IN (0, 5)"))
        .containsExactly("2", "5");
    assertThat(snapshot(pathOf("t")).properties()).containsEntry("owner_team", "ads");
    sql("INSERT INTO cat.t (id) VALUES (8)", "CALL cat.system.compact('t')");
    assertThat(rows("SELECT count(DISTINCT _rowid), sum(length(b)) FROM cat.t"))
        .containsExactly("7|5500000");
  }

  @Test
  void itConflictsIfMainHasChanged() throws Exception {
    create(false);
    sql("DELETE FROM cat.t.branch_audit WHERE id = 0", "INSERT INTO cat.t (id) VALUES (9)");
    List<String> before = files(pathOf("t"));

    assertFails(PUBLISH).contains("ConflictException", "version 3 (append)", "Start a new branch");
    assertThat(files(pathOf("t"))).isEqualTo(before);
  }

  @Test
  void aWriteThatBeganBeforeItConflicts() {
    create(false);
    sql("DELETE FROM cat.t.branch_audit WHERE id = 0");
    Meanwhile.register(spark, () -> sql(PUBLISH));

    assertFails("UPDATE cat.t SET v = 'late' WHERE id = meanwhile(id)")
        .contains("ConflictException");
    assertThat(rows("SELECT min(id), max(v) FROM cat.t")).containsExactly("1|old");
  }

  @Test
  void aCloneAndItsBranchKeepReadingTheSourcesFiles() {
    create(false);
    sql(
        "CALL cat.system.clone('t', target => 'copy')",
        "CALL cat.system.create_branch('copy', 'audit')",
        "DELETE FROM cat.copy.branch_audit WHERE id = 0",
        "CALL cat.system.publish_branch('copy', 'audit')",
        "CALL cat.system.drop_branch('copy', 'audit')");

    assertThat(rows("SELECT id, length(b) FROM cat.copy WHERE id < 2")).containsExactly("1|100000");
  }

  @Test
  void anUnchangedBranchMakesNoVersionAndAnUnknownOneIsNamed() {
    create(false);

    assertThat(rows(PUBLISH)).containsExactly("2|false|0");
    assertFails("CALL cat.system.publish_branch('t', 'audits')").contains("audits", "audit");
  }

  @Test
  void aCompactedBranchBringsItsBackfillAndItsConstraint() {
    sql(
        "CREATE TABLE cat.t AS SELECT id FROM range(0, 4, 1, 2)",
        "CALL cat.system.create_branch('t', 'audit')",
        "CALL cat.system.compact('t.branch_audit')",
        "CALL cat.system.add_columns('t.branch_audit', map('twice', 'id * 2'))",
        "ALTER TABLE cat.t.branch_audit SET TBLPROPERTIES ('spark.constraint.small' = 'id < 9')",
        PUBLISH,
        "CALL cat.system.drop_branch('t', 'audit')",
        "INSERT INTO cat.t VALUES (4, 8)");

    assertThat(rows("SELECT count(DISTINCT _fragid), sum(twice) FROM cat.t"))
        .containsExactly("2|20");
    assertFails("INSERT INTO cat.t VALUES (9, 18)").contains("the constraint small");
  }
}
