package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sparklance.integration.harness.S3Proxy;
import dev.sparklance.integration.harness.S3Relay;
import dev.sparklance.integration.harness.SparkDriver;
import java.util.concurrent.CountDownLatch;
import org.apache.spark.SparkContext;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Jobs are cancelled while a task waits in lance-core for the store. */
class CancelledJobsIT {
  @RegisterExtension static final S3Proxy s3 = new S3Proxy();
  @RegisterExtension static final SparkDriver spark = SparkDriver.local(2);
  @RegisterExtension final S3Relay relay = new S3Relay(s3);

  private static final String ROOT = "s3://" + S3Proxy.BUCKET + "/lake";
  private static final String REASON = "as the test asked";

  private Subject table;

  @BeforeEach
  void createTable() {
    spark.addCatalog("cat", ROOT, s3.storageOptions());
    spark.addCatalog("slow", ROOT, relay.storageOptions());
    table = Subject.create(spark);
  }

  @Test
  void aCancelledReadCanBeRunAgain() throws InterruptedException {
    String query = "SELECT sum(id) FROM slow." + table.name();

    cancelAt("GET .*/data/.*", query);

    assertThat(spark.sql(query)).containsExactly("6");
  }

  @ParameterizedTest
  @EnumSource
  void aCancelledStatementChangesNothingAndCanBeRunAgain(Edit edit) throws InterruptedException {
    cancelAt("PUT .*/(data|_indices)/.*", edit.on("slow", table));
    assertThat(table.state()).isEqualTo(Subject.UNCHANGED);

    spark.session().sql(edit.on("slow", table));
    assertThat(table.state()).isEqualTo(edit.outcome());
  }

  private void cancelAt(String requests, String statement) throws InterruptedException {
    SparkContext context = spark.session().sparkContext();
    CountDownLatch failed = new CountDownLatch(1);
    relay.intercept(
        request -> {
          if (request.is(requests) && failed.getCount() > 0) {
            context.cancelJobGroup(table.name(), REASON);
            failed.await();
          }
          return request.forward();
        });
    context.setJobGroup(table.name(), statement, /* interruptOnCancel= */ true);
    try {
      assertThatThrownBy(() -> spark.session().sql(statement).collectAsList())
          .hasMessageContainingAll("cancelled", REASON);
    } finally {
      context.clearJobGroup();
      failed.countDown();
    }
    spark.awaitTasks();
  }
}
