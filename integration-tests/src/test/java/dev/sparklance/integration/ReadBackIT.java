package dev.sparklance.integration;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sparklance.integration.harness.S3Proxy;
import dev.sparklance.integration.harness.S3Relay;
import dev.sparklance.integration.harness.SparkDriver;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A store gives back other bytes of a new data file than it was sent. */
class ReadBackIT {
  @RegisterExtension static final S3Proxy s3 = new S3Proxy();
  @RegisterExtension static final SparkDriver spark = SparkDriver.local(2);
  @RegisterExtension final S3Relay relay = new S3Relay(s3);

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "compacted;CALL cat.system.compact('%s')",
        "backfilled;CALL cat.system.add_columns('%s', map('copy', 'text'))",
        "updated;UPDATE cat.%s SET text = concat(text, '!')"
      })
  void aRewriteThatDoesNotReadBackIsNotCommitted(String table, String statement) {
    spark.addCatalog("cat", "s3://" + S3Proxy.BUCKET + "/lake", relay.storageOptions());
    spark.sql(
        "CREATE TABLE cat.%s USING lance TBLPROPERTIES (update_mode = 'columns') AS"
            + " SELECT id, concat('precious ', id) AS text FROM range(0, 4, 1, 1)",
        table);
    spark.sql("INSERT INTO cat.%s VALUES (4, 'precious 4')", table);
    List<String> before = spark.sql("SELECT * FROM cat.%s ORDER BY id", table);

    Set<String> newFiles = ConcurrentHashMap.newKeySet();
    relay.intercept(
        request -> {
          if (request.is("PUT .*/data/.*")) {
            newFiles.add(request.toString().replace("PUT", "GET"));
          }
          String reply = new String(request.forward(), ISO_8859_1);
          boolean damaged = newFiles.contains(request.toString());
          return (damaged ? reply.replace("precious", "previous") : reply).getBytes(ISO_8859_1);
        });

    assertThatThrownBy(() -> spark.sql(statement, table))
        .hasMessageContaining(table + " is left as it was")
        .hasMessageContaining("returns other values for column");
    assertThat(spark.sql("SELECT max(version) FROM cat.%s.history", table)).containsExactly("2");
    assertThat(spark.sql("SELECT * FROM cat.%s ORDER BY id", table)).isEqualTo(before);
  }
}
