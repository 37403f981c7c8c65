package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.commit.conflict.UnreadableIndexes;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.Operation;
import dev.sparklance.table.Operation.Rewrite.Group;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Replaces fragments by others with the same rows. A group that has changed since it was read is
 * left as it is.
 */
public final class MoveRows extends Change {

  private final TableSchema schema;
  private final List<Group> groups;
  private List<Group> unchanged = List.of();

  public MoveRows(Snapshot base, List<Group> groups) {
    super(base);
    this.schema = base.schema();
    this.groups = groups;
  }

  /** Refuses, before any row is copied, what the commit would. */
  public static void requireMovable(Snapshot base, List<DataFragment> fragments) {
    UnreadableIndexes.requireMovable(base, fragments);
  }

  /** The groups that the commit holds. */
  public List<Group> moved() {
    return unchanged;
  }

  @Override
  public boolean isEmpty() {
    return groups.isEmpty();
  }

  @Override
  public List<DataFragment> written() {
    return groups.stream().flatMap(group -> group.after().stream()).toList();
  }

  @Override
  public boolean writesNewValues() {
    return false;
  }

  @Override
  public void checkLatest(Snapshot latest) {
    if (!latest.schema().storesLike(schema)) {
      throw conflict("a concurrent change of the table's schema");
    }
    Map<Integer, DataFragment> current = latest.fragmentsById();
    unchanged =
        groups.stream()
            .filter(
                group ->
                    group.before().stream()
                        .allMatch(fragment -> isUnchanged(fragment, current.get(fragment.id()))))
            .toList();
    if (unchanged.isEmpty()) {
      throw conflict("concurrent changes of all the rows that it moved");
    }
  }

  @Override
  public Proposal describe(Snapshot latest) {
    // lance-core aborts the JVM on a group that is not in the order of the manifest.
    Map<Integer, Integer> positions = new HashMap<>();
    latest.fragments().forEach(fragment -> positions.put(fragment.id(), positions.size()));
    Comparator<DataFragment> order =
        Comparator.comparingInt(fragment -> positions.getOrDefault(fragment.id(), 0));
    return new Proposal(
        new Operation.Rewrite(
            unchanged.stream()
                .map(
                    group ->
                        new Group(group.before().stream().sorted(order).toList(), group.after()))
                .toList()),
        CommitNote.of("compact"));
  }

  private static boolean isUnchanged(DataFragment read, @Nullable DataFragment now) {
    return now != null && now.files().equals(read.files()) && now.hasSameDeletions(read);
  }
}
