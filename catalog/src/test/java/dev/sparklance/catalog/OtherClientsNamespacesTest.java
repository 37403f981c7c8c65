package dev.sparklance.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.engine.Native;
import dev.sparklance.storage.Location;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.Meanwhile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.namespace.DirectoryNamespace;
import org.lance.namespace.model.CreateNamespaceRequest;
import org.lance.namespace.model.CreateTableVersionRequest;
import org.lance.namespace.model.DeclareTableRequest;
import org.lance.namespace.model.DeregisterTableRequest;

/** A directory catalog that others use too: Lance's own namespace, and rival statements. */
class OtherClientsNamespacesTest extends LanceTest {
  @Test
  void aDeregisteredTableHasNoNameAndKeepsItsData() {
    sql("CREATE TABLE cat.t USING lance AS SELECT 1 id", "CREATE TABLE cat.u (id INT) USING lance");
    try (DirectoryNamespace lance = connect("manifest_enabled", "false")) {
      lance.deregisterTable(new DeregisterTableRequest().id(List.of("t")));
    }

    assertFails("SELECT * FROM cat.t").contains("TABLE_OR_VIEW_NOT_FOUND");
    sql("DROP TABLE IF EXISTS cat.t", "DROP TABLE IF EXISTS cat.default.T PURGE");
    assertFails("CREATE OR REPLACE TABLE cat.t USING lance AS SELECT 2 id")
        .contains("deregistered");
    assertFails("ALTER TABLE cat.u RENAME TO t").contains("deregistered");
    assertThat(rows("SHOW TABLES IN cat.default")).containsExactly("default|u|false");
    assertThat(rows(load(pathOf("t")))).containsExactly("1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aVersionStoreIsNotWrittenPast(boolean noted) throws IOException {
    String setting = "table_version_storage_enabled";
    if (noted) {
      sql("CREATE NAMESPACE cat.db", "CREATE TABLE cat.db.t USING lance AS SELECT 1 id");
      connect(setting, "true").close();
    } else {
      try (DirectoryNamespace lance = connect(setting, "true")) {
        lance.createNamespace(new CreateNamespaceRequest().id(List.of("db")));
        recordFirstVersion(lance, List.of("db", "t"));
      }
    }
    List<String> before = files(path("root"));

    for (String statement :
        List.of(
            "INSERT INTO cat.db.t VALUES (2)",
            "DELETE FROM cat.db.t",
            "ALTER TABLE cat.db.t ADD COLUMN s STRING",
            "CREATE INDEX i ON cat.db.t USING btree (id)",
            "CALL cat.system.cleanup('db.t', retain_last => 1)",
            "REPLACE TABLE cat.db.t USING lance AS SELECT 2 id",
            "CREATE TABLE cat.db.u USING lance AS SELECT 2 id",
            "CREATE TABLE cat.u (id INT) USING lance",
            "ALTER TABLE cat.db.t RENAME TO db.u",
            "DROP TABLE cat.db.t",
            "DROP NAMESPACE cat.db CASCADE")) {
      assertFails(statement).as(statement).contains(setting);
    }
    assertThat(rows("SELECT * FROM cat.db.t")).containsExactly("1");
    assertThat(files(path("root"))).isEqualTo(before);
  }

  @Test
  void aRealNamespaceNamedDefaultComesBeforeTheRoot() {
    sql("CREATE TABLE cat.both USING lance AS SELECT 'root' s");
    sql("CREATE TABLE cat.default.old USING lance AS SELECT 'old' s");
    try (DirectoryNamespace lance = connect("manifest_enabled", "true")) {
      lance.createNamespace(new CreateNamespaceRequest().id(List.of("default")));
      writer("SELECT 'real' s").save(declare(lance, List.of("default", "both")));
    }
    sql("CREATE TABLE cat.default.fresh USING lance AS SELECT 'fresh' s");

    assertThat(rows("SELECT * FROM cat.DEFAULT.both")).containsExactly("real");
    assertThat(rows("SELECT * FROM cat.both")).containsExactly("root");
    assertThat(rows("SELECT * FROM cat.default.old")).containsExactly("old");
    assertThat(rows("SHOW NAMESPACES IN cat")).containsExactly("default");
    assertThat(rows("SHOW TABLES IN cat.default"))
        .containsExactly("default|both|false", "default|fresh|false", "default|old|false");
    sql("DROP NAMESPACE cat.default CASCADE");
    assertThat(rows("SELECT * FROM cat.default.both")).containsExactly("root");
    assertThat(rows("SHOW TABLES IN cat.default")).hasSize(2);
  }

  @Test
  void theManifestsFilesFollowTheUmask() throws IOException {
    sql("CREATE NAMESPACE cat.db", "CREATE TABLE cat.db.t (id INT) USING lance");
    Set<PosixFilePermission> usual =
        Files.getPosixFilePermissions(Files.createFile(dir.resolve("usual")));
    assertThat(files(path("root/__manifest")))
        .isNotEmpty()
        .allSatisfy(
            file ->
                assertThat(Files.getPosixFilePermissions(Path.of(path("root/__manifest"), file)))
                    .isEqualTo(usual));
  }

  @Test
  void aDropTakesTheWriteAheadLogAlong() throws IOException {
    sql("CREATE TABLE cat.t USING lance AS SELECT 1 id");
    Path log = Files.createDirectories(Path.of(pathOf("t"), "_mem_wal", "shard", "wal"));
    Files.writeString(log.resolve("1.arrow"), "rows");
    sql("DROP TABLE cat.t");
    assertThat(Path.of(pathOf("t"))).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "CASCADE"})
  void aCreateThatLosesItsNamespaceFails(String mode) throws IOException {
    sql("CREATE NAMESPACE cat.db");
    SparkSession rival = newSession();
    Meanwhile.register(spark, () -> rival.sql("DROP NAMESPACE cat.db " + mode));

    assertFails("CREATE TABLE cat.db.t USING lance AS SELECT meanwhile(id) id FROM range(1)")
        .contains("SCHEMA_NOT_FOUND");
    assertThat(files(path("root"))).allMatch(file -> file.startsWith("__manifest"));
  }

  @Test
  void aCreateAtALocationThatLosesItsNamespaceLeavesNoName() {
    sql("CREATE NAMESPACE cat.db");
    SparkSession rival = newSession();
    Meanwhile.register(spark, () -> rival.sql("DROP NAMESPACE cat.db"));

    assertFails(
            "CREATE TABLE cat.db.t USING lance LOCATION '%s' AS SELECT meanwhile(id) id FROM range(1)"
                .formatted(path("t")))
        .contains("namespace was dropped", path("t"));
    sql("CREATE NAMESPACE cat.db");
    assertThat(rows("SHOW TABLES IN cat.db")).isEmpty();
  }

  /** Commits a table's first version through the namespace, as a client of the store does. */
  private void recordFirstVersion(DirectoryNamespace lance, List<String> id) throws IOException {
    String table = declare(lance, id);
    writer("SELECT 1 id").save(table);
    String manifest =
        files(table).stream()
            .filter(file -> file.matches("_versions/.*manifest"))
            .findAny()
            .orElseThrow();
    Path staged = Files.move(Path.of(table, manifest), Path.of(table, manifest + "-staged"));
    lance.createTableVersion(
        new CreateTableVersionRequest()
            .id(id)
            .version(1L)
            .manifestPath(staged.toString().substring(1)));
  }

  private static String declare(DirectoryNamespace lance, List<String> id) {
    return Location.ofUrl(lance.declareTable(new DeclareTableRequest().id(id)).getLocation())
        .path();
  }

  private DirectoryNamespace connect(String key, String value) {
    DirectoryNamespace namespace = new DirectoryNamespace();
    namespace.initialize(
        new HashMap<>(Map.of("root", path("root"), key, value)), Native.allocator());
    return namespace;
  }
}
