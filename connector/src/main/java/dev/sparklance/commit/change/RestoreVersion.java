package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.table.Operation;

/** Makes a past version the latest again, as a new version. */
public final class RestoreVersion extends Change {
  private final Snapshot target;

  public RestoreVersion(Snapshot target) {
    super(target);
    this.target = target;
  }

  @Override
  public Snapshot source(Snapshot latest) {
    return target;
  }

  @Override
  public void checkLatest(Snapshot latest) {
    if (!target.stillExists()) {
      throw conflict(
          "a cleanup, or a DROP and re-creation, that removed version " + target.version());
    }
    target.manifest().requireUnderstood(table());
  }

  @Override
  public Proposal describe(Snapshot latest) {
    return new Proposal(new Operation.Restore(target.version()), CommitNote.of("restore"));
  }
}
