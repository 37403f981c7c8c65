package dev.sparklance.stream;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;

/** Gives a stream the fragments that each version added. */
final class NewRows extends Feed {
  private final VersionView.Maker columns;
  private final boolean skipChanges;
  private final CostModel costs;

  NewRows(ReadSpec spec) {
    super(spec.snapshot().table());
    columns =
        new VersionView.Maker(
            spec.columns(), spec.options(), Optional.of(spec.snapshot().schema()));
    skipChanges = spec.options().get(Settings.SKIP_CHANGE_COMMITS);
    costs = spec.costs();
  }

  @Override
  List<Long> portions(Snapshot version, Position stream) {
    return fragments(version, stream).stream().map(DataFragment::liveRows).toList();
  }

  @Override
  boolean mayCut(Snapshot version, Position stream) {
    return true;
  }

  @Override
  InputPartition[] plan(List<Span> spans, Position stream) {
    List<StreamTask.Piece> pieces = new ArrayList<>();
    for (Span span : spans) {
      List<DataFragment> fragments = span.of(fragments(span.version(), stream));
      if (!fragments.isEmpty()) {
        VersionView view = columns.of(span.version());
        new ScanPlanner(view.spec())
            .planFragments(fragments)
            .forEach(split -> pieces.add(new StreamTask.Piece(view, split)));
      }
    }
    return Packing.pack(pieces, piece -> Packing.bytes(piece.split()), costs).stream()
        .map(StreamTask::new)
        .toArray(InputPartition[]::new);
  }

  @Override
  PartitionReaderFactory readers() {
    return new StreamTask.Readers();
  }

  /** Refuses a version that changed rows, unless those are skipped. */
  private List<DataFragment> fragments(Snapshot snapshot, Position stream) {
    if (isReadWhole(snapshot, stream)) {
      return snapshot.fragments();
    }
    VersionDiff diff = VersionDiff.of(before(snapshot), snapshot, columns);
    if (diff.onlyAdds()) {
      return diff.added();
    }
    if (skipChanges) {
      return List.of();
    }
    throw Refusal.unsupported(
        table,
        "version %d (%s) updated or deleted rows, and a stream can only add them. Set the option skip_deletes or skip_change_commits to go on, or changes to read them."
            .formatted(snapshot.version(), diff.operation()));
  }
}
