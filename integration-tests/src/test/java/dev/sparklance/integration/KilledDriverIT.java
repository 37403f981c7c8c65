package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.integration.harness.ChildProcess;
import dev.sparklance.integration.harness.Project;
import dev.sparklance.integration.harness.S3Proxy;
import dev.sparklance.integration.harness.S3Relay;
import dev.sparklance.integration.harness.SparkDriver;
import dev.sparklance.integration.harness.SparkHome;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A driver is killed while each kind of statement stands at each step of its commit. */
class KilledDriverIT {
  @RegisterExtension static final S3Proxy s3 = new S3Proxy();
  @RegisterExtension static final SparkDriver spark = SparkDriver.local(2);
  @RegisterExtension final S3Relay relay = new S3Relay(s3);

  private static final String ROOT = "s3://" + S3Proxy.BUCKET + "/lake";

  private enum Step {
    /** The files are written, and the manifest is not. */
    BEFORE,
    /** The request that commits is on its way. */
    DURING,
    /** The store has committed, and its reply is on its way. */
    AFTER
  }

  private record Victim(Edit edit, Step step, Subject table) {
    boolean stopsAt(S3Relay.Request request) {
      return request.is("PUT .*/" + table.name() + "\\.lance/_versions/.*")
          && (step == Step.BEFORE || request.commits());
    }
  }

  @Test
  void everyTableIsWholeAtItsOldOrItsNewVersion() throws Exception {
    spark.addCatalog("cat", ROOT, s3.storageOptions());
    List<Victim> victims = new ArrayList<>();
    for (Edit edit : Edit.values()) {
      for (Step step : Step.values()) {
        victims.add(new Victim(edit, step, Subject.create(spark)));
      }
    }

    Map<Victim, S3Relay.Request> held = killAtTheirSteps(victims);

    for (Victim victim : victims) {
      Subject table = victim.table();
      if (victim.step() != Step.AFTER) {
        assertThat(table.state()).as("%s", victim).isEqualTo(Subject.UNCHANGED);
      }
      if (victim.step() == Step.BEFORE) {
        spark.session().sql(victim.edit().on("cat", table));
      } else if (victim.step() == Step.DURING) {
        // A request may outlive its sender.
        held.get(victim).forward();
      }
      assertThat(table.state()).as("%s", victim).isEqualTo(victim.edit().outcome());
    }
  }

  private Map<Victim, S3Relay.Request> killAtTheirSteps(List<Victim> victims) throws Exception {
    Map<Victim, S3Relay.Request> held = new ConcurrentHashMap<>();
    relay.intercept(
        request -> {
          Optional<Victim> victim = victims.stream().filter(v -> v.stopsAt(request)).findAny();
          if (victim.isPresent()) {
            if (victim.get().step() == Step.AFTER) {
              request.forward();
            }
            held.put(victim.get(), request);
            Thread.sleep(Long.MAX_VALUE);
          }
          return request.forward();
        });
    List<String> statements = new ArrayList<>();
    statements.add("SET spark.sql.catalog.cat=dev.sparklance.catalog.LanceCatalog");
    statements.add("SET spark.sql.catalog.cat.root=" + ROOT);
    relay
        .storageOptions()
        .forEach((key, value) -> statements.add("SET spark.lance." + key + "=" + value));
    victims.forEach(victim -> statements.add(victim.edit().on("cat", victim.table())));

    try (ChildProcess driver =
        SparkHome.DEFAULT.submit(
            Project.file("integration-tests/target/test-classes"),
            RunAtOnce.class.getName(),
            statements)) {
      while (driver.isAlive() && held.size() < victims.size()) {
        Thread.sleep(10);
      }
      assertThat(held).containsOnlyKeys(victims);
    }
    return held;
  }
}
