package dev.sparklance.commit;

import dev.sparklance.commit.change.Change;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.format.ManifestPatch;
import java.util.Optional;

/** One attempt at a commit: what it does, on top of which version, unless it creates the table. */
public record Plan(Optional<Snapshot> parent, Change.Proposal proposal, ManifestPatch patch) {
  /** The only version that it may become. */
  public long version() {
    return parent.map(Snapshot::version).orElse(0L) + 1;
  }
}
