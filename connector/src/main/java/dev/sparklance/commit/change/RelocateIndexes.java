package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.workaround.InheritedIndexes;
import java.util.HashMap;
import java.util.List;
import org.lance.operation.UpdateConfig;
import org.lance.operation.UpdateMap;

/**
 * Records where the {@link InheritedIndexes} of a branch or a clone really lie. The operation does
 * nothing, and the patch that every manifest gets does the work.
 */
public final class RelocateIndexes extends Change {
  private final Snapshot base;

  public RelocateIndexes(Snapshot base) {
    super(base.table(), List.of());
    this.base = base;
  }

  @Override
  public boolean isEmpty() {
    return base.misplacedIndexes().isEmpty();
  }

  @Override
  public Proposal on(Snapshot latest) {
    return new Proposal(
        UpdateConfig.builder()
            .configUpdates(UpdateMap.builder().updates(new HashMap<>()).replace(false).build())
            .build(),
        CommitNote.of("relocate_indexes"));
  }
}
