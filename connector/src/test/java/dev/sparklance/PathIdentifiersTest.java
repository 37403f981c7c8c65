package dev.sparklance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.option.Options;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import dev.sparklance.testing.LanceTest;
import java.lang.ref.WeakReference;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.junit.jupiter.api.Test;

/** Credentials are kept for as long as a plan needs them, and no longer. */
class PathIdentifiersTest extends LanceTest {
  @Test
  void credentialsGoWithTheLastIdentifier() {
    Identifier kept = PathIdentifiers.of(table("kept"), Options.of(Map.of()));
    WeakReference<StorageOptions> dropped = usedOnce();

    for (int i = 0; i < 20 && dropped.get() != null; i++) {
      System.gc();
      assertThat(PathIdentifiers.of(table("kept"), Options.of(Map.of()))).isEqualTo(kept);
      assertThat(PathIdentifiers.table(kept).storage().entries()).containsValue("kept");
    }

    assertThat(dropped.get()).isNull();
  }

  @Test
  void aCachedFrameIsFoundAndRefreshedAfterACollection() {
    writer("SELECT 1 id").save(path("t"));
    read().cache().count();
    System.gc();
    assertThat(read().queryExecution().executedPlan().toString()).contains("InMemory");
    writer("SELECT 2 id").option("aws_session_token", "dummy").mode("append").save(path("t"));
    assertThat(rows(read())).containsExactly("1", "2");
  }

  private Dataset<Row> read() {
    return spark.read().format("lance").option("aws_session_token", "dummy").load(path("t"));
  }

  private WeakReference<StorageOptions> usedOnce() {
    TableRef table = table("dropped");
    PathIdentifiers.of(table, Options.of(Map.of()));
    return new WeakReference<>(table.storage());
  }

  private TableRef table(String token) {
    return TableRef.atPath(path("t"), StorageOptions.of(Map.of("aws_session_token", token)));
  }
}
