package dev.sparklance.catalog.procedure;

import dev.sparklance.commit.CommitResult;
import dev.sparklance.commit.Committer;
import dev.sparklance.commit.change.RestoreVersion;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.History;
import dev.sparklance.error.Refusal;
import dev.sparklance.scan.TableState;
import java.time.Instant;
import java.util.Optional;

/** {@code CALL restore}. */
final class RestoreProcedure extends ChangeProcedure {
  RestoreProcedure() {
    super(
        "restore",
        "Makes a past version, or the one that was current at a time, the latest again.",
        "version STRING, timestamp TIMESTAMP_LTZ");
  }

  @Override
  Optional<CommitResult> change(TableState table, Arguments arguments) {
    Snapshot latest = table.snapshot();
    Optional<String> version = arguments.optional("version", String.class);
    Optional<Instant> time = arguments.instant("timestamp");
    if (version.isPresent() == time.isPresent()) {
      throw Refusal.invalidArgument(
          latest.table(), "restore needs a version or a timestamp. Give one of them.");
    }
    Snapshot target =
        version
            .map(text -> History.resolve(latest, text))
            .orElseGet(() -> History.asOf(latest, time.orElseThrow()));
    if (!target.table().location().equals(latest.table().location())) {
      throw Refusal.unsupported(
          latest.table(),
          "'%s' is of another branch. Call publish_branch, or copy its rows with INSERT OVERWRITE."
              .formatted(version.orElseThrow()));
    }

    return target.isSameVersion(latest)
        ? Optional.empty()
        : Committer.commit(new RestoreVersion(target), table.options());
  }
}
