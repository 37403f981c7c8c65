package dev.sparklance.stream;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Options;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructType;

/**
 * Compares each version with the one before it.
 *
 * @param compared the columns in which a row can change, whichever are {@code wanted}
 */
record ChangesScan(
    long first, Snapshot last, StructType compared, StructType wanted, Options options)
    implements Scan, Batch {
  private record Task(List<ChangePiece> pieces) implements InputPartition {}

  private static final class Readers implements PartitionReaderFactory {
    private static final long serialVersionUID = 1;

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      return new ChainedReader<>(((Task) partition).pieces(), ChangePiece::open);
    }
  }

  @Override
  public StructType readSchema() {
    return ChangesTable.withChange(wanted);
  }

  @Override
  public String description() {
    return "Lance changes of versions %d to %d, ReadSchema: %s"
        .formatted(first, last.version(), readSchema().simpleString());
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  /** Otherwise Spark plans the tasks just to ask each of them. */
  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.UNSUPPORTED;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    if (!last.stillExists()) {
      throw Refusal.versionNotFound(
          last.table(),
          "version %d has been cleaned up, or the table dropped, since lance_changes was called. Call it again."
              .formatted(last.version()));
    }
    VersionView.Maker all = new VersionView.Maker(compared, options, Optional.empty());
    VersionView.Maker shown = new VersionView.Maker(wanted, options, Optional.empty());
    List<ChangePiece> pieces = new ArrayList<>();
    Optional<Snapshot> before = first == 1 ? Optional.empty() : Optional.of(version(first - 1));
    for (long version = first; version <= last.version(); version++) {
      Snapshot after = version(version);
      VersionDiff diff = VersionDiff.of(before, after, all);
      if (before.isPresent()) {
        addWhole(shown, before.get(), diff.removed(), version, ChangePiece.Type.DELETE, pieces);
        for (VersionDiff.Altered fragment : diff.altered()) {
          VersionView.Maker values =
              all.ofRewritten(
                  before.get().schema(), fragment.before(), after.schema(), fragment.after());
          pieces.add(
              new ChangePiece.Altered(
                  side(shown, values, before.get(), fragment.before()),
                  side(shown, values, after, fragment.after()),
                  fragment.after().bytes()));
        }
      }
      addWhole(shown, after, diff.added(), version, ChangePiece.Type.INSERT, pieces);
      before = Optional.of(after);
    }
    return Packing.pack(pieces, ChangePiece::bytes, CostModel.of(options)).stream()
        .map(Task::new)
        .toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new Readers();
  }

  private static void addWhole(
      VersionView.Maker shown,
      Snapshot snapshot,
      List<DataFragment> fragments,
      long version,
      ChangePiece.Type type,
      List<ChangePiece> pieces) {
    if (!fragments.isEmpty()) {
      VersionView view = shown.of(snapshot);
      new ScanPlanner(view.spec())
          .planFragments(fragments)
          .forEach(split -> pieces.add(new ChangePiece.Whole(view, split, version, type)));
    }
  }

  /** With no values to compare, only the addresses are read. */
  private static ChangePiece.Side side(
      VersionView.Maker shown, VersionView.Maker values, Snapshot snapshot, DataFragment fragment) {
    return new ChangePiece.Side(shown.of(snapshot), values.of(snapshot), Split.of(fragment));
  }

  private Snapshot version(long version) {
    return Snapshot.find(last.table(), version)
        .orElseThrow(
            () ->
                Refusal.versionNotFound(
                    last.table(),
                    "version %d has been cleaned up, and the changes from version %d on cannot be told without it. Read the whole table instead."
                        .formatted(version, first)));
  }
}
