package dev.sparklance.maintenance;

import dev.sparklance.commit.AfterCommit;
import dev.sparklance.commit.Committer;
import dev.sparklance.commit.change.RelocateIndexes;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.Refs;
import dev.sparklance.option.Options;
import java.util.Map;

/** Starts branches. */
public final class Branches {
  private Branches() {}

  public static Refs.Entry create(Snapshot start, String name) {
    Options options = Options.of(Map.of());
    Committer.requireWritable(start, options);
    Refs refs = new Refs(start);
    refs.createBranch(name);
    if (start.manifest().parent(start.table()).isPresent()) {
      AfterCommit.run(
          start.table().name(),
          "give the new branch its indexes, which its next commit will",
          () -> Committer.commit(new RelocateIndexes(Snapshot.latest(refs.branch(name))), options));
    }
    return refs.requireBranch(name);
  }
}
