package dev.sparklance;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.History;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.storage.TableRef;
import java.util.Optional;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Option;

/** Finds the past version that options ask for. */
public final class TimeTravel {
  private TimeTravel() {}

  public static Snapshot atMicros(Snapshot latest, long epochMicros) {
    return History.asOf(latest, DateTimeUtils.microsToInstant(epochMicros));
  }

  /** Nothing if the options ask for no past version. */
  static Optional<Snapshot> of(Snapshot latest, Options options) {
    Optional<String> version = options.given(Settings.VERSION);
    Optional<String> time = options.given(Settings.TIMESTAMP);
    if (version.isPresent() && time.isPresent()) {
      throw Refusal.invalidOption(
          latest.table(), "both version and timestampAsOf are given. Give one.");
    }
    return version
        .map(text -> History.resolve(latest, text))
        .or(() -> time.map(text -> atMicros(latest, micros(latest.table(), text))));
  }

  private static long micros(TableRef table, String text) {
    Option<Object> micros =
        DateTimeUtils.stringToTimestamp(
            UTF8String.fromString(text),
            DateTimeUtils.getZoneId(SQLConf.get().sessionLocalTimeZone()));
    if (micros.isEmpty()) {
      throw Refusal.invalidOption(
          table,
          "timestampAsOf cannot be '%s'. Give a time such as 2026-01-31 12:00:00.".formatted(text));
    }
    return (Long) micros.get();
  }
}
