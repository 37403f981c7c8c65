package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sparklance.integration.harness.S3Proxy;
import dev.sparklance.integration.harness.S3Relay;
import dev.sparklance.integration.harness.SparkDriver;
import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** With Hadoop's file system for the store, a table's objects fare as its files do on a disk. */
class S3FilesIT {
  @RegisterExtension static final S3Proxy s3 = new S3Proxy();
  @RegisterExtension static final SparkDriver spark = SparkDriver.local(2).withCloudClients();
  @RegisterExtension final S3Relay relay = new S3Relay(s3);

  @BeforeEach
  void addCatalogs() {
    spark.addCatalog("cat", "s3://bucket/lake", s3.storageOptions());
    spark.addCatalog("faulty", "s3://bucket/lake", relay.storageOptions());
  }

  @Test
  void aFailedWriteLeavesNoFileNorBlob() throws Exception {
    spark.sql(
        "CREATE TABLE cat.`my films` (id BIGINT, film BINARY) USING lance TBLPROPERTIES"
            + " ('film.lance.type' = 'blob', max_rows_per_file = 2)");
    assertThatThrownBy(
            () ->
                spark.sql(
                    "INSERT INTO cat.`my films` SELECT IF(id < 7, id, raise_error('late')),"
                        + " binary(repeat('x', 100000)) FROM range(0, 8, 1, 2)"))
        .hasMessageContaining("late");
    spark.awaitTasks();
    spark.sql("INSERT INTO cat.`my films` VALUES (1, NULL)");
    assertThat(s3.objects("lake/my%20films.lance/data")).hasSize(1);
  }

  @Test
  void aPrefixWithOtherObjectsIsNoPlaceForATable() throws IOException {
    s3.put("lake/taken.lance/part-0.parquet", "");
    assertThatThrownBy(() -> spark.sql("CREATE TABLE cat.taken USING lance AS SELECT 1 id"))
        .hasMessageContaining("it holds 'part-0.parquet'");
    assertThat(s3.objects("lake/taken.lance")).hasSize(1);
  }

  @Test
  void aNameThatIsNotFoundCostsTheSameInALargeCatalog() throws IOException {
    for (int table = 0; table < 50; table++) {
      s3.put("lake/other%d.lance/.lance-reserved".formatted(table), "");
    }
    String table = Subject.create(spark).name();
    AtomicInteger sent = new AtomicInteger();
    relay.intercept(
        request -> {
          sent.incrementAndGet();
          return request.forward();
        });

    assertThat(spark.session().catalog().tableExists("faulty.default.missing")).isFalse();
    assertThat(spark.sql("SELECT count(*) FROM faulty.%s", table.toUpperCase(Locale.ROOT)))
        .containsExactly("4");
    assertThat(sent).hasValueLessThan(30);
    assertThat(spark.sql("SHOW TABLES IN cat.default"))
        .anyMatch(row -> row.contains(table))
        .noneMatch(row -> row.contains("other"));
  }

  @Test
  void anOldTagDoesNotKeepNewerFiles() throws IOException {
    String table = Subject.create(spark).name();
    spark.sql("CALL cat.system.create_tag('%s', 'old')", table);
    spark.sql("INSERT OVERWRITE cat.%s VALUES (8, 'gone')", table);
    spark.sql("INSERT OVERWRITE cat.%s VALUES (9, 'new')", table);
    assertThat(spark.sql("CALL cat.system.cleanup('%s', retain_last => 1)", table))
        .singleElement()
        .asString()
        .startsWith("1|1|");
    assertThat(s3.objects("lake/" + table + ".lance/data")).hasSize(3);
    assertThat(spark.sql("SELECT count(s) FROM cat.%s VERSION AS OF 'old'", table))
        .containsExactly("4");
  }

  @Test
  void aRenameTakesAlongHistoryAndACommitThatLandsMeanwhile() throws IOException {
    Subject table = Subject.create(spark);
    spark.sql("CALL cat.system.create_tag('%s', 'first')", table.name());
    AtomicBoolean raced = new AtomicBoolean();
    relay.intercept(
        request -> {
          if (request.commits() && !raced.getAndSet(true)) {
            spark.session().sql(Edit.APPEND.on("cat", table));
          }
          return request.forward();
        });

    spark.sql("ALTER TABLE faulty.%s RENAME TO `New Name`", table.name());

    assertThat(new Subject(spark, "`New Name`").state()).isEqualTo(Edit.APPEND.outcome());
    assertThat(spark.sql("SELECT count(s) FROM cat.`New Name` VERSION AS OF 'first'"))
        .containsExactly("4");
    assertThat(s3.objects("lake/" + table.name() + ".lance")).isEmpty();
  }

  @Test
  void aRenameThatFailsLeavesTheTableAndCanRunAgain() {
    Subject table = Subject.create(spark);
    relay.intercept(request -> request.commits() ? request.error(403) : request.forward());
    assertThatThrownBy(() -> spark.sql("ALTER TABLE faulty.%s RENAME TO again", table.name()))
        .hasMessageContaining("rename");
    assertThat(table.state()).isEqualTo(Subject.UNCHANGED);
    assertThat(spark.session().catalog().tableExists("cat.again")).isFalse();

    spark.sql("ALTER TABLE cat.%s RENAME TO again", table.name());
    assertThat(new Subject(spark, "again").state()).isEqualTo(Subject.UNCHANGED);
  }

  @Test
  void aPublishedBranchCanBeDroppedAndAPurgeLeavesOnlyWhatIsNeeded() throws IOException {
    String table = Subject.create(spark).name();
    spark.sql("CALL cat.system.create_branch('%s', 'audit')", table);
    spark.sql(
        "INSERT OVERWRITE cat.%s.branch_audit SELECT id, string(id) FROM range(0, 2, 1, 1)", table);
    spark.sql("CALL cat.system.publish_branch('%s', 'audit')", table);
    spark.sql("CALL cat.system.drop_branch('%s', 'audit')", table);
    spark.sql("DELETE FROM cat.%s WHERE id = 0", table);
    s3.put("lake/" + table + ".lance/data/of-a-killed-write.lance", "");

    spark.sql("CALL cat.system.purge_deleted('%s')", table);

    assertThat(spark.sql("SELECT * FROM cat.%s", table)).containsExactly("1|1");
    assertThat(s3.objects("lake/" + table + ".lance/data")).hasSize(1);
    assertThat(s3.objects("lake/" + table + ".lance/_deletions")).isEmpty();
    assertThat(s3.objects("lake/" + table + ".lance/_transactions")).hasSize(1);
  }
}
