package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.table.Operation;
import java.util.Map;
import java.util.Optional;

/** Sets and removes table properties. */
public final class ChangeProperties extends Change {
  private final Snapshot base;
  private final Map<String, Optional<String>> entries;

  /** An empty value removes its key. */
  public ChangeProperties(Snapshot base, Map<String, Optional<String>> entries) {
    super(base);
    this.base = base;
    this.entries = entries;
  }

  @Override
  public boolean isEmpty() {
    return entries.entrySet().stream()
        .allMatch(
            entry ->
                entry
                    .getValue()
                    .equals(Optional.ofNullable(base.properties().get(entry.getKey()))));
  }

  @Override
  public Proposal describe(Snapshot latest) {
    return new Proposal(new Operation.UpdateConfig(entries), CommitNote.of("set_properties"));
  }
}
