package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.commit.conflict.UnreadableIndexes;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.LanceFragments;
import dev.sparklance.table.DataFragment;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.lance.operation.Rewrite;
import org.lance.operation.RewriteGroup;

/**
 * Replaces fragments by others with the same rows. A group that has changed since it was read is
 * left as it is.
 */
public final class MoveRows extends Change {
  /** Fragments, and those that now hold their live rows. */
  public record Group(List<DataFragment> before, List<DataFragment> after) {}

  private final Snapshot base;
  private final List<Group> groups;
  private List<Group> proposed = List.of();

  public MoveRows(Snapshot base, List<Group> groups) {
    super(base.table(), groups.stream().flatMap(group -> group.after().stream()).toList());
    this.base = base;
    this.groups = groups;
  }

  /** Refuses, before any row is copied, what the commit would. */
  public static void requireMovable(Snapshot base, List<DataFragment> fragments) {
    UnreadableIndexes.requireMovable(base, LanceFragments.toLance(fragments));
  }

  /** The groups that the commit holds. */
  public List<Group> moved() {
    return proposed;
  }

  @Override
  public boolean isEmpty() {
    return groups.isEmpty();
  }

  @Override
  public Proposal on(Snapshot latest) {
    if (!latest.schema().storesLike(base.schema())) {
      throw conflict("a concurrent change of the table's schema");
    }
    Map<Integer, DataFragment> current = latest.fragmentsById();
    proposed =
        groups.stream()
            .filter(
                group ->
                    group.before().stream()
                        .allMatch(fragment -> isUnchanged(fragment, current.get(fragment.id()))))
            .toList();
    if (proposed.isEmpty()) {
      throw conflict("concurrent changes of all the rows that it moved");
    }
    return new Proposal(
        Rewrite.builder()
            .groups(
                proposed.stream()
                    .map(
                        group ->
                            RewriteGroup.builder()
                                .oldFragments(LanceFragments.toLance(group.before()))
                                .newFragments(LanceFragments.toLance(group.after()))
                                .build())
                    .toList())
            .rewrittenIndices(List.of())
            .build(),
        CommitNote.of("compact"));
  }

  private static boolean isUnchanged(DataFragment read, @Nullable DataFragment now) {
    return now != null && now.files().equals(read.files()) && now.hasSameDeletions(read);
  }
}
