package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sparklance.integration.harness.Project;
import dev.sparklance.integration.harness.S3Proxy;
import dev.sparklance.integration.harness.S3Relay;
import dev.sparklance.integration.harness.SparkDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The parts of a commit that work in another way on an object store. */
class S3CommitsIT {
  @RegisterExtension static final S3Proxy s3 = new S3Proxy();
  @RegisterExtension static final SparkDriver spark = SparkDriver.local(2);
  @RegisterExtension final S3Relay relay = new S3Relay(s3);

  private static final String ROOT = "s3://" + S3Proxy.BUCKET + "/lake";

  @BeforeEach
  void addCatalogs() {
    spark.addCatalog("cat", ROOT, s3.storageOptions());
    spark.addCatalog("faulty", ROOT, relay.storageOptions());
  }

  /** S3 answers 409 to a conditional put that meets another, which need not succeed either. */
  @Test
  void aConflictThatNobodyWonIsRetried() {
    Subject table = Subject.create(spark);
    AtomicInteger commits = new AtomicInteger();
    relay.intercept(
        request ->
            request.commits() && commits.incrementAndGet() <= 3
                ? request.error(409)
                : request.forward());

    spark.session().sql(Edit.APPEND.on("faulty", table));

    assertThat(commits).hasValue(4);
    assertThat(table.state()).isEqualTo(Edit.APPEND.outcome());
  }

  @Test
  void aConflictWithItsOwnSlowRequestCommitsOnce() {
    Subject table = Subject.create(spark);
    AtomicReference<S3Relay.Request> slow = new AtomicReference<>();
    AtomicInteger commits = new AtomicInteger();
    relay.intercept(
        request -> {
          switch (request.commits() ? commits.incrementAndGet() : 0) {
            case 1 -> {
              slow.set(request);
              return request.error(500);
            }
            case 2 -> {
              return request.error(409);
            }
            case 3 -> slow.get().forward();
            default -> {}
          }
          return request.forward();
        });

    spark.session().sql(Edit.APPEND.on("faulty", table));

    assertThat(commits).hasValue(3);
    assertThat(table.state()).isEqualTo(Edit.APPEND.outcome());
  }

  @Test
  void aRestoreFreesNoRowIdAndLeavesNoStagedFile() throws IOException {
    spark.sql(
        "CREATE TABLE cat.ids USING lance TBLPROPERTIES (enable_stable_row_ids = true)"
            + " AS SELECT 0 n");
    spark.sql("INSERT INTO cat.ids VALUES (1)");
    spark.sql("CALL cat.system.restore('ids', 1)");
    spark.sql("INSERT INTO cat.ids VALUES (2)");

    assertThat(spark.sql("SELECT n, _rowid FROM cat.ids ORDER BY n")).containsExactly("0|0", "2|2");
    assertThat(s3.objects("lake/ids.lance/_versions")).hasSize(4);
    assertThat(s3.objects("lake/ids.lance/_commit.lance")).hasSize(1);
  }

  @Test
  void aCloneOfABranchOfABranchUsesItsIndex() {
    String table = Subject.create(spark).name();
    spark.sql("CREATE INDEX by_id ON cat.%s USING btree (id)", table);
    spark.sql("CALL cat.system.create_branch('%s', 'one')", table);
    spark.sql("CALL cat.system.create_branch('%s.branch_one', 'two')", table);
    spark.sql("CALL cat.system.clone('%s.branch_two', target => 'copy')", table);

    for (String name : List.of(table + ".branch_two", "copy")) {
      assertThat(spark.sql("SELECT name FROM cat.%s.indexes", name)).containsExactly("by_id");
      assertThat(spark.sql("SELECT * FROM cat.%s WHERE id = 2", name)).containsExactly("2|old");
    }
    spark.sql("DROP TABLE cat.copy");
    assertThat(spark.sql("SELECT name FROM cat.%s.tags", table)).isEmpty();
  }

  @Test
  void anUnreadableIndexIsKept() throws IOException {
    upload("text_blocks");
    spark.sql("INSERT INTO cat.text_blocks VALUES (20, 'word20', 0)");
    spark.sql("DELETE FROM cat.text_blocks WHERE id = 1");

    assertThat(spark.sql("SELECT count(s) FROM cat.text_blocks")).containsExactly("20");
    assertThatThrownBy(() -> spark.sql("CREATE INDEX s_idx ON cat.text_blocks USING btree (id)"))
        .hasMessageContaining("the index 's_idx', which a newer Lance built");
  }

  @Test
  void aTableWithAMemWalIsUsedOnlyOnRequest() throws IOException {
    upload("logged");
    assertThatThrownBy(() -> spark.sql("SELECT * FROM cat.logged"))
        .hasMessageContaining("may have logged rows");
    assertThatThrownBy(() -> spark.sql("DELETE FROM cat.logged WHERE id = 6"))
        .hasMessageContaining("may have logged rows");

    spark.sql("SET spark.lance.ignore_mem_wal = true");
    assertThat(spark.sql("SELECT count(s) FROM cat.logged")).containsExactly("5");
  }

  private static void upload(String fixture) throws IOException {
    String table = "lake/" + fixture + ".lance";
    s3.put(table + "/marker", "");
    Path marker = s3.objects(table).get(0);
    FileUtils.copyDirectory(
        Project.file("connector/src/test/resources/node/newer/" + fixture + ".lance").toFile(),
        marker.getParent().toFile());
    Files.delete(marker);
  }
}
