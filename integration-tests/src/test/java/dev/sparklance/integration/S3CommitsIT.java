package dev.sparklance.integration;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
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
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

  /** lance-core's own commit would put the append on top of the new schema. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anAppendIsNotRebasedWheneverARivalComes(boolean hasCommittedBefore) {
    AtomicBoolean metTheManifest = new AtomicBoolean();
    for (int earlier = 0; !metTheManifest.get(); earlier++) {
      relay.intercept(S3Relay.Request::forward);
      Subject table = Subject.create(spark);
      spark.sql(
          "DELETE FROM %s.%s WHERE id > 1", hasCommittedBefore ? "faulty" : "cat", table.name());
      AtomicBoolean written = new AtomicBoolean();
      AtomicInteger left = new AtomicInteger(earlier);
      relay.intercept(
          request -> {
            if (written.get() && left.getAndDecrement() == 0) {
              spark.sql("ALTER TABLE cat.%s RENAME COLUMN s TO renamed", table.name());
              metTheManifest.set(request.commits());
            }
            written.compareAndSet(false, request.is("PUT .*/data/.*"));
            return request.forward();
          });

      assertThatThrownBy(() -> spark.session().sql(Edit.APPEND.on("faulty", table)))
          .hasMessageContaining("Nothing was committed");
      assertThat(table.state()).isEqualTo("version 3: 0|old 1|old");
    }
  }

  @Test
  void aCommitTakesNothingFromAnEarlierTableOfTheSameName() {
    Subject table = Subject.create(spark);
    spark.session().sql(Edit.INDEX.on("faulty", table));
    spark.sql("DROP TABLE cat.%s", table.name());
    spark.sql("CREATE TABLE cat.%s USING lance AS SELECT 9L id, 'other' s", table.name());
    spark.sql("CREATE INDEX by_s ON cat.%s USING bitmap (s)", table.name());

    spark.session().sql(Edit.APPEND.on("faulty", table));

    assertThat(table.state()).isEqualTo("version 3: 4|new 9|other");
    assertThat(spark.sql("SELECT name FROM cat.%s.indexes", table.name())).containsExactly("by_s");
  }

  /** Without the name of its writer, lance-core counts the rows of each file again. */
  @Test
  void aCommitToAnOldTableMayReadItsFiles() throws IOException {
    Subject table = Subject.create(spark);
    Path manifest = s3.objects("lake/" + table.name() + ".lance/_versions").get(0);
    byte[] content = Files.readAllBytes(manifest);
    int writerField = new String(content, ISO_8859_1).indexOf("\n\005lance") - 2;
    assertThat(content[writerField]).isEqualTo((byte) (13 << 3 | 2));
    // Field 8 is a text that nothing reads.
    content[writerField] = 8 << 3 | 2;
    Files.write(manifest, content);
    Queue<String> sent = new ConcurrentLinkedQueue<>();
    relay.intercept(
        request -> {
          sent.add(request.toString());
          return request.forward();
        });

    spark.session().sql(Edit.APPEND.on("faulty", table));

    assertThat(sent)
        .anyMatch(request -> request.matches("GET .*/" + table.name() + ".lance/data/.*"));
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
