package dev.sparklance.stream;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;

/**
 * Gives a stream all that each version changed. What it did to older fragments is one last portion.
 */
final class ChangeFeed extends Feed {
  private final ChangePlanner planner;
  private final boolean wholeVersions;

  /** With {@code wholeVersions}, a version's deletes and inserts come in the same micro-batch. */
  ChangeFeed(TableRef table, ChangePlanner planner, boolean wholeVersions) {
    super(table);
    this.planner = planner;
    this.wholeVersions = wholeVersions;
  }

  @Override
  List<Long> portions(Snapshot version, Position stream) {
    VersionDiff diff = step(version, stream).diff();
    List<Long> rows = new ArrayList<>(diff.added().stream().map(DataFragment::liveRows).toList());
    if (!diff.onlyAdds()) {
      rows.add(diff.olderRows());
    }

    return rows;
  }

  @Override
  boolean mayCut(Snapshot version, Position stream) {
    return !wholeVersions || isReadWhole(version, stream);
  }

  @Override
  InputPartition[] plan(List<Span> spans, Position stream) {
    return planner.plan(
        spans.stream().map(span -> part(span, step(span.version(), stream))).toList());
  }

  @Override
  PartitionReaderFactory readers() {
    return new ChangeTask.Readers();
  }

  private ChangePlanner.Step step(Snapshot version, Position stream) {
    return planner.step(isReadWhole(version, stream) ? Optional.empty() : before(version), version);
  }

  private static ChangePlanner.Step part(Span span, ChangePlanner.Step step) {
    VersionDiff diff = step.diff();
    int last = diff.added().size();
    boolean hasLast = span.from() <= last && (span.to() == Position.ALL || span.to() > last);
    return new ChangePlanner.Step(
        step.before(),
        step.after(),
        new VersionDiff(
            diff.operation(),
            span.of(diff.added()),
            hasLast ? diff.removed() : List.of(),
            hasLast ? diff.altered() : List.of()));
  }
}
