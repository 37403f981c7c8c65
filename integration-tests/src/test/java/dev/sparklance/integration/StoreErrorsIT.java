package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sparklance.integration.harness.S3Proxy;
import dev.sparklance.integration.harness.S3Relay;
import dev.sparklance.integration.harness.SparkDriver;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.AnalysisException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** S3 refuses requests, fails for a while or for good, and loses replies. */
class StoreErrorsIT {
  @RegisterExtension static final S3Proxy s3 = new S3Proxy();
  @RegisterExtension static final SparkDriver spark = SparkDriver.local(2);
  @RegisterExtension final S3Relay relay = new S3Relay(s3);

  private static final String ROOT = "s3://" + S3Proxy.BUCKET + "/lake";
  private static final String TOKEN = "dummy-4be07a61";
  private static final byte[] NO_REPLY = {};

  @BeforeEach
  void addCatalogs() {
    spark.addCatalog("cat", ROOT, s3.storageOptions());
    spark.addCatalog("faulty", ROOT, relay.storageOptions());
    spark.session().conf().set("spark.sql.catalog.faulty.storage.client_max_retries", 1);
  }

  /** The store goes out of service at the statement's first request, then its second, and so on. */
  @ParameterizedTest
  @EnumSource(names = {"MERGE", "BACKFILL", "COMPACT", "INDEX"})
  void whereverAStatementStopsItsErrorTellsTheTruth(Edit edit) {
    Subject table = Subject.create(spark);
    int allowed = 0;
    for (boolean succeeded = false; !succeeded; allowed++) {
      AtomicInteger left = new AtomicInteger(allowed);
      relay.intercept(
          request -> left.getAndDecrement() > 0 ? request.forward() : request.error(403));
      Throwable failure = run(edit.on("faulty", table));
      String state = table.state();
      succeeded = failure == null;
      if (succeeded || failure.getMessage().contains("was committed, so do not run it again")) {
        assertThat(state).isEqualTo(edit.outcome());
      } else if (failure.getMessage().contains("It is unknown whether version 2")) {
        assertThat(state).isIn(Subject.UNCHANGED, edit.outcome());
      } else {
        assertThat(state).as(failure.getMessage()).isEqualTo(Subject.UNCHANGED);
      }
      if (!succeeded) {
        assertThat(failure.getMessage())
            .containsAnyOf(table.name(), "faulty.__manifest")
            .containsAnyOf("Check that the credentials are right", "the store did not list");
      }
      table = state.equals(Subject.UNCHANGED) ? table : Subject.create(spark);
    }
    assertThat(allowed).isGreaterThan(10);
  }

  @ParameterizedTest
  @CsvSource({
    "GET .*/data/.*, Could not (read|scan)",
    "PUT .*/data/.*, Could not write to",
    "PUT .*/_deletions/.*, Could not delete rows from",
    "PUT .*/_transactions/.*, Could not commit to",
    "PUT .*\\.manifest, It is unknown whether version 2 of"
  })
  void anErrorThatPassesIsRetriedAndOneThatLastsIsReported(String requests, String failed) {
    Subject table = Subject.create(spark);
    relay.intercept(request -> request.is(requests) ? request.error(500) : request.forward());

    assertThat(run(Edit.MERGE.on("faulty", table)).getMessage())
        .containsPattern(failed + " Lance table faulty.default." + table.name())
        .contains("500", "try again once it answers");
    assertThat(table.state()).isEqualTo(Subject.UNCHANGED);

    AtomicBoolean hit = new AtomicBoolean();
    relay.intercept(
        request ->
            request.is(requests) && !hit.getAndSet(true) ? request.error(500) : request.forward());
    spark.session().sql(Edit.MERGE.on("faulty", table));
    assertThat(hit).isTrue();
    assertThat(table.state()).isEqualTo(Edit.MERGE.outcome());
  }

  @ParameterizedTest
  @EnumSource
  void aCommitWhoseReplyIsLostSucceedsOnce(Edit edit) {
    Subject table = Subject.create(spark);
    AtomicBoolean lost = new AtomicBoolean();
    relay.intercept(
        request -> {
          byte[] reply = request.forward();
          return request.commits() && !lost.getAndSet(true) ? NO_REPLY : reply;
        });

    spark.session().sql(edit.on("faulty", table));

    assertThat(lost).isTrue();
    assertThat(table.state()).isEqualTo(edit.outcome());
  }

  /** The client repeats the request, and is told that the version exists. */
  @Test
  void aCommitThatLandsDespiteAnErrorIsNotTakenForARivals() {
    Subject table = Subject.create(spark);
    AtomicInteger commits = new AtomicInteger();
    relay.intercept(
        request -> {
          byte[] reply = request.forward();
          return request.commits() && commits.incrementAndGet() == 1 ? request.error(500) : reply;
        });

    spark.session().sql(Edit.APPEND.on("faulty", table));

    assertThat(commits).hasValue(2);
    assertThat(table.state()).isEqualTo(Edit.APPEND.outcome());
  }

  @Test
  void aCommitThatIsStillOnItsWayKeepsItsFiles() throws IOException {
    Subject table = Subject.create(spark);
    AtomicReference<S3Relay.Request> late = new AtomicReference<>();
    relay.intercept(
        request -> {
          if (!request.commits()) {
            return request.forward();
          }
          late.set(request);
          return NO_REPLY;
        });

    assertThat(run(Edit.INDEX.on("faulty", table))).hasMessageContaining("It is unknown whether");
    assertThat(table.state()).isEqualTo(Subject.UNCHANGED);

    late.get().forward();
    assertThat(table.state()).isEqualTo(Edit.INDEX.outcome());
  }

  @ParameterizedTest
  @ValueSource(strings = {"CREATE TABLE %s.%s_2 (id INT)", "ALTER TABLE %s.%s DROP COLUMN s"})
  void aFailureAfterTheCommitSaysSo(String statement) {
    Subject table = Subject.create(spark);
    AtomicBoolean committed = new AtomicBoolean();
    relay.intercept(
        request -> {
          committed.compareAndSet(false, request.commits());
          return committed.get() && request.is("GET .*") ? request.error(403) : request.forward();
        });

    assertThat(run(statement.formatted("faulty", table.name())))
        .hasMessageContainingAll(table.name(), "was committed, so do not run it again", "403");
    assertThat(run(statement.formatted("cat", table.name()))).isInstanceOf(AnalysisException.class);
  }

  @Test
  void aDropThatLeavesFilesSaysWhere() {
    Subject table = Subject.create(spark);
    relay.intercept(
        request -> request.is("GET .*%2Fdata%2F") ? request.error(403) : request.forward());

    assertThat(run("DROP TABLE faulty." + table.name()))
        .hasMessageContainingAll(ROOT + "/" + table.name() + ".lance of the dropped", "403");
    assertThat(spark.session().catalog().tableExists("cat." + table.name())).isFalse();
  }

  @Test
  void aBranchThatWasLeftUnfinishedCanBeMadeAgain() {
    Subject table = Subject.create(spark);
    String create = "CALL faulty.system.create_branch('%s', 'dev')".formatted(table.name());
    relay.intercept(
        request -> request.is("PUT .*/_refs/.*") ? request.error(403) : request.forward());
    assertThat(run(create)).hasMessageContainingAll(table.name(), "403");

    relay.intercept(S3Relay.Request::forward);
    assertThat(run(create)).hasMessageContaining("call drop_branch first");
    spark.sql("CALL cat.system.drop_branch('%s', 'dev')", table.name());
    spark.session().sql(create);

    assertThat(spark.sql("SELECT sum(id) FROM cat.%s.branch_dev", table.name()))
        .containsExactly("6");
    assertThat(table.state()).isEqualTo(Subject.UNCHANGED);
  }

  @ParameterizedTest
  @CsvSource({
    "GET .*, SELECT * FROM faulty.%s",
    "GET .*/data/.*, SELECT * FROM faulty.%s",
    "PUT .*/data/.*, UPDATE faulty.%s SET id = 9",
    "PUT .*manifest, TRUNCATE TABLE faulty.%s",
    "GET .*delimiter.*, SHOW TABLES IN faulty.default"
  })
  void anErrorThatQuotesTheRequestShowsNoToken(String requests, String statement) {
    Subject table = Subject.create(spark);
    spark.session().conf().set("spark.sql.catalog.faulty.storage.aws_session_token", TOKEN);
    relay.intercept(request -> request.is(requests) ? request.error(400) : request.forward());

    assertThat(ExceptionUtils.getStackTrace(run(statement.formatted(table.name()))))
        .containsPattern("Lance (table|catalog) faulty")
        .contains("x-amz-security-token: ***")
        .doesNotContain(TOKEN);
    assertThat(table.state()).isEqualTo(Subject.UNCHANGED);
  }

  /** Returns the failure, or null. */
  private static Throwable run(String statement) {
    return catchThrowable(() -> spark.session().sql(statement).collectAsList());
  }
}
