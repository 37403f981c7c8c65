package dev.sparklance.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.lance.namespace.RestAdapter;

/** A catalog over a REST namespace, served by lance-core. */
class RestCatalogTest extends LanceTest {
  @Test
  void tablesAreCreatedChangedAndDropped() throws Exception {
    try (RestAdapter server =
        new RestAdapter("dir", new HashMap<>(Map.of("root", path("served"))), "127.0.0.1", 0)) {
      server.start();
      spark.conf().set("spark.sql.catalog.rest", LanceCatalog.class.getName());
      spark.conf().set("spark.sql.catalog.rest.impl", "rest");
      spark.conf().set("spark.sql.catalog.rest.uri", "http://127.0.0.1:" + server.getPort());
      sql(
          "CREATE NAMESPACE rest.db",
          "CREATE TABLE rest.db.t USING lance AS SELECT id FROM range(3)",
          "DELETE FROM rest.db.T WHERE id = 0",
          "CALL rest.system.add_columns('db.t', map('n', '-id'))");
      assertThat(rows("SELECT * FROM rest.db.t")).containsExactly("1|-1", "2|-2");
      assertThat(rows("SHOW TABLES IN rest.db")).containsExactly("db|t|false");
      sql("DROP TABLE rest.db.t");
      assertThat(rows("SHOW TABLES IN rest.db")).isEmpty();
    }
  }
}
