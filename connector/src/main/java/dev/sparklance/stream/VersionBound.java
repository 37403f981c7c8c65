package dev.sparklance.stream;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.History;
import dev.sparklance.engine.ref.Refs;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Options;
import dev.sparklance.option.Setting;
import dev.sparklance.option.Settings;
import dev.sparklance.option.Times;
import dev.sparklance.storage.TableRef;
import java.time.Instant;
import java.util.Optional;

/** One end of a run of versions, as a version, a tag or a time. */
public sealed interface VersionBound {
  /**
   * The number of the first version in the run. It may be the next one that the table will have.
   */
  long first(Snapshot latest);

  Snapshot last(Snapshot latest);

  /** A number or a tag. As a start, also {@code latest}, for the next version. */
  record Named(String text) implements VersionBound {
    @Override
    public long first(Snapshot latest) {
      return text.strip().equalsIgnoreCase("latest")
              || text.strip().equals(Long.toString(latest.version() + 1))
          ? latest.version() + 1
          : last(latest).version();
    }

    @Override
    public Snapshot last(Snapshot latest) {
      Snapshot named = History.resolve(latest, text);
      if (!named.table().location().equals(latest.table().location())) {
        throw Refusal.invalidArgument(
            latest.table(),
            "'%s' is of another branch. Read %s instead.".formatted(text, named.table()));
      }
      return named;
    }
  }

  /**
   * A run starts with the first version at or after it, and ends with the last one at or before it.
   */
  record Time(Instant time) implements VersionBound {
    @Override
    public long first(Snapshot latest) {
      if (time.isAfter(Instant.now())) {
        throw Refusal.invalidArgument(
            latest.table(),
            "changes cannot start at %s, which is in the future. Give a past time."
                .formatted(time));
      }
      return History.firstSince(latest, time);
    }

    @Override
    public Snapshot last(Snapshot latest) {
      return History.asOf(latest, time);
    }
  }

  /** Text that is a date or a time stands for that, unless it is a tag. */
  static VersionBound ofText(Snapshot latest, String text) {
    return Optional.of(text.strip())
        .filter(typed -> typed.matches("\\d{4}-\\d.*") && !new Refs(latest).namesTag(typed))
        .flatMap(Times::parse)
        .<VersionBound>map(Time::new)
        .orElseGet(() -> new Named(text));
  }

  static Optional<VersionBound> start(TableRef table, Options options) {
    return of(table, options, Settings.STARTING_VERSION, Settings.STARTING_TIMESTAMP);
  }

  static Optional<VersionBound> end(TableRef table, Options options) {
    return of(table, options, Settings.ENDING_VERSION, Settings.ENDING_TIMESTAMP);
  }

  private static Optional<VersionBound> of(
      TableRef table, Options options, Setting<String> version, Setting<String> time) {
    if (options.given(version).isPresent() && options.given(time).isPresent()) {
      throw Refusal.invalidOption(
          table, "both %s and %s are given. Give one.".formatted(version.key(), time.key()));
    }
    return options
        .given(version)
        .<VersionBound>map(Named::new)
        .or(() -> Times.given(table, options, time).map(Time::new));
  }
}
