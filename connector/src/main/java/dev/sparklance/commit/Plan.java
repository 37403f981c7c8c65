package dev.sparklance.commit;

import dev.sparklance.engine.ManifestPatch;
import dev.sparklance.engine.Snapshot;
import java.util.Optional;

/** One attempt at a commit: what it does, on top of which version, unless it creates the table. */
record Plan(Optional<Snapshot> parent, Change.Proposal proposal, ManifestPatch patch) {
  /** The only version that it may become. */
  long version() {
    return parent.map(Snapshot::version).orElse(0L) + 1;
  }
}
