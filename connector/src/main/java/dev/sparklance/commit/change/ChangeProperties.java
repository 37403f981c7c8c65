package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.engine.Snapshot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.lance.operation.UpdateConfig;
import org.lance.operation.UpdateMap;

/** Sets and removes table properties. */
public final class ChangeProperties extends Change {
  private final Snapshot base;
  private final Map<String, Optional<String>> entries;

  /** An empty value removes its key. */
  public ChangeProperties(Snapshot base, Map<String, Optional<String>> entries) {
    super(base.table(), List.of());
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
  public Proposal on(Snapshot latest) {
    Map<String, @Nullable String> updates = new HashMap<>();
    entries.forEach((key, value) -> updates.put(key, value.orElse(null)));
    return new Proposal(
        UpdateConfig.builder()
            .configUpdates(UpdateMap.builder().updates(updates).replace(false).build())
            .build(),
        CommitNote.of("set_properties"));
  }
}
