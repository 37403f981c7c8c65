package dev.sparklance.commit.change;

import dev.sparklance.commit.conflict.ConcurrentCommit;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.LanceFragments;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.Operation;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.collections4.ListUtils;

/** A write and the change of columns that its rows need, as one version. */
public final class RowsWithColumns extends ForwardingChange {
  private final ChangeColumns columns;

  /** The files of {@code rows} have the new columns. It changes none in place. */
  public RowsWithColumns(Change rows, ChangeColumns columns) {
    super(rows);
    this.columns = columns;
    columns.start(rows.removed());
  }

  @Override
  public List<DataFragment> written() {
    return ListUtils.union(super.written(), columns.written());
  }

  @Override
  public boolean isEmpty() {
    return false;
  }

  @Override
  public void check(ConcurrentCommit commit) {
    super.check(commit);
    columns.check(commit);
  }

  @Override
  public void checkLatest(Snapshot latest) {
    super.checkLatest(latest);
    columns.checkLatest(latest);
  }

  @Override
  public boolean prepare(Snapshot latest) {
    boolean columnsTookTime = columns.prepare(latest);
    return super.prepare(latest) || columnsTookTime;
  }

  @Override
  public Proposal describe(Snapshot latest) {
    Proposal altered = columns.describe(latest);
    Proposal rows = super.describe(latest);
    Operation.Merge merge = (Operation.Merge) altered.operation();
    Operation.Update delta = asUpdate(rows.operation());
    Map<Integer, DataFragment> changed =
        delta.changed().stream().collect(Collectors.toMap(DataFragment::id, fragment -> fragment));
    return new Proposal(
        new Operation.Merge(
            merge.schema(),
            merge.fragments().stream()
                .map(
                    fragment ->
                        changed
                            .getOrDefault(fragment.id(), fragment)
                            .withFiles(fragment.dataFiles()))
                .toList(),
            delta.removed(),
            numbered(delta.added(), latest)),
        rows.note(),
        altered.properties());
  }

  private static Operation.Update asUpdate(Operation rows) {
    if (rows instanceof Operation.Append append) {
      return new Operation.Update(List.of(), List.of(), append.added(), List.of());
    }
    return rows instanceof Operation.Delete delete
        ? new Operation.Update(delete.removed(), delete.changed(), List.of(), List.of())
        : (Operation.Update) rows;
  }

  /** In a Merge, lance-core gives new fragments and their rows no ids. */
  private static List<DataFragment> numbered(List<DataFragment> added, Snapshot latest) {
    List<DataFragment> fragments =
        latest.capabilities().keepsRowIds()
            ? LanceFragments.withRowIds(
                added, LongStream.iterate(latest.manifest().nextRowId(), id -> id + 1))
            : added;
    int first = latest.manifest().nextFragmentId();
    return IntStream.range(0, fragments.size())
        .mapToObj(i -> fragments.get(i).withId(first + i))
        .toList();
  }
}
