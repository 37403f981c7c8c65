package dev.sparklance.option;

import dev.sparklance.error.Refusal;
import java.time.Instant;
import java.util.Optional;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Option;

/** Reads the times that users type, in the session's zone. */
public final class Times {
  private Times() {}

  public static Optional<Instant> parse(String text) {
    Option<Object> micros =
        DateTimeUtils.stringToTimestamp(
            UTF8String.fromString(text),
            DateTimeUtils.getZoneId(SQLConf.get().sessionLocalTimeZone()));
    return micros.isEmpty()
        ? Optional.empty()
        : Optional.of(DateTimeUtils.microsToInstant((Long) micros.get()));
  }

  /** The time that a call gives for a setting. */
  public static Optional<Instant> given(
      Refusal.Subject table, Options options, Setting<String> setting) {
    return options
        .given(setting)
        .map(
            text ->
                parse(text)
                    .orElseThrow(
                        () ->
                            Refusal.invalidOption(
                                table,
                                "%s cannot be '%s'. Give a time such as 2026-01-31 12:00:00."
                                    .formatted(setting.key(), text))));
  }
}
