package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexDefinition;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.table.Operation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Writes index definitions to the table's properties, and removes others. */
public final class IndexRecordChange extends Change {
  private final Snapshot base;
  private final List<IndexDefinition> kept;
  private final List<IndexDefinition> forgotten;
  private final String operation;

  public IndexRecordChange(
      Snapshot base,
      List<IndexDefinition> kept,
      List<IndexDefinition> forgotten,
      String operation) {
    super(base);
    this.base = base;
    this.kept = kept;
    this.forgotten = forgotten;
    this.operation = operation;
  }

  @Override
  public boolean isEmpty() {
    return kept.isEmpty() && forgotten.isEmpty();
  }

  @Override
  public void checkLatest(Snapshot latest) {
    for (IndexDefinition index : kept) {
      if (IndexEntry.named(base, index.name()).isPresent()
          != IndexEntry.named(latest, index.name()).isPresent()) {
        throw conflict("a concurrent change of the index '%s'".formatted(index.name()));
      }
    }
  }

  @Override
  public Proposal describe(Snapshot latest) {
    return new Proposal(
        new Operation.UpdateConfig(properties(kept, forgotten)), CommitNote.of(operation));
  }

  /** The table properties that keep some definitions and forget others. */
  public static Map<String, Optional<String>> properties(
      List<IndexDefinition> kept, List<IndexDefinition> forgotten) {
    Map<String, Optional<String>> entries = new HashMap<>();
    forgotten.forEach(index -> entries.put(index.propertyKey(), Optional.empty()));
    kept.forEach(index -> entries.put(index.propertyKey(), Optional.of(index.propertyValue())));
    return entries;
  }
}
