package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.engine.Snapshot;
import java.util.List;
import org.lance.operation.Restore;

/** Makes a past version the latest again, as a new version. */
public final class RestoreVersion extends Change {
  private final Snapshot target;

  public RestoreVersion(Snapshot target) {
    super(target.table(), List.of());
    this.target = target;
  }

  @Override
  public Snapshot source(Snapshot latest) {
    return target;
  }

  @Override
  public Proposal on(Snapshot latest) {
    if (!target.stillExists()) {
      throw conflict(
          "a cleanup, or a DROP and re-creation, that removed version " + target.version());
    }
    target.manifest().requireUnderstood(table());
    return new Proposal(
        Restore.builder().version(target.version()).build(), CommitNote.of("restore"));
  }
}
