package dev.sparklance.catalog.procedure;

import dev.sparklance.commit.CommitResult;
import dev.sparklance.commit.Committer;
import dev.sparklance.commit.change.RestoreVersion;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.History;
import dev.sparklance.error.Refusal;
import dev.sparklance.scan.TableState;
import java.util.Optional;

/** {@code CALL restore}. */
final class RestoreProcedure extends ChangeProcedure {
  RestoreProcedure() {
    super("restore", "Makes a past version the latest again.", "version STRING NOT NULL");
  }

  @Override
  Optional<CommitResult> change(TableState table, Arguments arguments) {
    Snapshot latest = table.snapshot();
    String version = arguments.required("version", String.class);
    Snapshot target = History.resolve(latest, version);
    if (!target.table().location().equals(latest.table().location())) {
      throw Refusal.unsupported(
          latest.table(),
          "the tag '%s' is of another branch. Copy its rows with INSERT OVERWRITE."
              .formatted(version));
    }
    return target.isSameVersion(latest)
        ? Optional.empty()
        : Committer.commit(new RestoreVersion(target), table.options());
  }
}
