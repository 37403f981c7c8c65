package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexDefinition;
import dev.sparklance.engine.index.IndexEntry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.lance.operation.UpdateConfig;
import org.lance.operation.UpdateMap;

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
    super(base.table(), List.of());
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
  public Proposal on(Snapshot latest) {
    if (!latest.isSameVersion(base) && !base.stillExists()) {
      throw conflict("a cleanup, or a DROP and re-creation, that removed the version it had read");
    }
    Map<String, @Nullable String> updates = new HashMap<>();
    forgotten.forEach(index -> updates.put(index.propertyKey(), null));
    for (IndexDefinition index : kept) {
      if (IndexEntry.named(base, index.name()).isPresent()
          != IndexEntry.named(latest, index.name()).isPresent()) {
        throw conflict("a concurrent change of the index '%s'".formatted(index.name()));
      }
      updates.put(index.propertyKey(), index.propertyValue());
    }
    return new Proposal(
        UpdateConfig.builder()
            .configUpdates(UpdateMap.builder().updates(updates).replace(false).build())
            .build(),
        CommitNote.of(operation));
  }
}
