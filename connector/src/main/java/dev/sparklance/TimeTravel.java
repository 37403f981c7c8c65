package dev.sparklance;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.History;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.option.Times;
import java.time.Instant;
import java.util.Optional;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;

/** Finds the past version that options ask for. */
public final class TimeTravel {
  private TimeTravel() {}

  public static Snapshot atMicros(Snapshot latest, long epochMicros) {
    return History.asOf(latest, DateTimeUtils.microsToInstant(epochMicros));
  }

  /** Nothing if the options ask for no past version. */
  static Optional<Snapshot> of(Snapshot latest, Options options) {
    Optional<String> version = options.given(Settings.VERSION);
    Optional<Instant> time = Times.given(latest.table(), options, Settings.TIMESTAMP);
    if (version.isPresent() && time.isPresent()) {
      throw Refusal.invalidOption(
          latest.table(), "both version and timestampAsOf are given. Give one.");
    }
    return version
        .map(text -> History.resolve(latest, text))
        .or(() -> time.map(instant -> History.asOf(latest, instant)));
  }
}
