package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.workaround.InheritedIndexes;
import dev.sparklance.table.Operation;
import java.util.Map;

/**
 * Records where the {@link InheritedIndexes} of a branch or a clone really lie. The operation does
 * nothing, and the patch that every manifest gets does the work.
 */
public final class RelocateIndexes extends Change {
  private final Snapshot base;

  public RelocateIndexes(Snapshot base) {
    super(base);
    this.base = base;
  }

  @Override
  public boolean isEmpty() {
    return base.misplacedIndexes().isEmpty();
  }

  @Override
  public Proposal describe(Snapshot latest) {
    return new Proposal(new Operation.UpdateConfig(Map.of()), CommitNote.of("relocate_indexes"));
  }
}
