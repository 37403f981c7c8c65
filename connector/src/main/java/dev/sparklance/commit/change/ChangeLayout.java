package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.layout.Layout;
import dev.sparklance.layout.PartitionField;
import dev.sparklance.layout.StoredLayout;
import dev.sparklance.table.Operation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Gives a table another partitioning or clustering. It rewrites no row. */
public final class ChangeLayout extends Change {

  private final Snapshot base;
  private final String statement;
  private final String property;
  private final Layout layout;

  private ChangeLayout(Snapshot base, String statement, String property, Layout layout) {
    super(base);
    this.base = base;
    this.statement = statement;
    this.property = property;
    this.layout = layout;
  }

  public static ChangeLayout partitioning(Snapshot base, List<PartitionField> fields) {
    return new ChangeLayout(
        base, "set_partitioning", StoredLayout.PARTITIONING, new Layout(fields, List.of()));
  }

  public static ChangeLayout clustering(Snapshot base, List<List<String>> columns) {
    return new ChangeLayout(
        base, "cluster_by", StoredLayout.CLUSTERING, new Layout(List.of(), columns));
  }

  @Override
  public boolean isEmpty() {
    return entries(base).isEmpty();
  }

  @Override
  public Proposal describe(Snapshot latest) {
    return new Proposal(new Operation.UpdateConfig(entries(latest)), CommitNote.of(statement));
  }

  private Map<String, Optional<String>> entries(Snapshot version) {
    return table()
        .naming(
            () -> {
              layout.requirePossibleIn(version.format());
              Map<String, Optional<String>> entries =
                  new HashMap<>(
                      StoredLayout.changes(
                          version.metadata(),
                          layout.resolvedIn(version.schema()),
                          version.schema()));
              entries.keySet().retainAll(Set.of(property));
              return entries;
            });
  }
}
