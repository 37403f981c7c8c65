package dev.sparklance.stream;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.storage.TableRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Compares each version with the one before it: those of a batch read, or all that a stream comes
 * to.
 */
final class ChangesScan implements Scan, Batch {
  private final ChangesTable table;
  private final StructType wanted;
  private InputPartition @Nullable [] planned;

  ChangesScan(ChangesTable table, StructType wanted) {
    this.table = table;
    this.wanted = wanted;
  }

  @Override
  public StructType readSchema() {
    return table.withChange(wanted);
  }

  @Override
  public String description() {
    return "%s, ReadSchema: %s".formatted(table.name(), readSchema().simpleString());
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public MicroBatchStream toMicroBatchStream(String checkpointLocation) {
    Snapshot loaded = table.last();
    return new LanceStream(
        ReadSpec.of(loaded, table.rowColumns(), table.options()),
        false,
        new ChangeFeed(
            loaded.table(),
            table.planner(wanted, Optional.of(loaded.schema())),
            !table.onlyInserts()));
  }

  /** Otherwise Spark plans the tasks just to ask each of them. */
  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.UNSUPPORTED;
  }

  /** Spark asks again whenever it copies the plan, and pairing updates takes a job. */
  @Override
  public synchronized InputPartition[] planInputPartitions() {
    if (planned == null) {
      planned = plan(table.first(), table.last());
    }
    return planned;
  }

  private InputPartition[] plan(long first, Snapshot last) {
    if (!last.stillExists()) {
      throw Refusal.versionNotFound(
          last.table(),
          "version %d has been cleaned up, or the table dropped, since its changes were asked for. Call it again."
              .formatted(last.version()));
    }
    ChangePlanner planner = table.planner(wanted, Optional.empty());
    List<ChangePlanner.Step> steps = new ArrayList<>();
    Optional<Snapshot> before =
        first == 1 || first > last.version() ? Optional.empty() : Optional.of(version(first - 1));
    for (long version = first; version <= last.version(); version++) {
      Snapshot after = version == last.version() ? last : version(version);
      steps.add(planner.step(before, after));
      before = Optional.of(after);
    }
    return planner.plan(steps);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new ChangeTask.Readers();
  }

  private Snapshot version(long version) {
    TableRef ref = table.last().table();
    return Snapshot.find(ref, version)
        .orElseThrow(
            () ->
                Refusal.versionNotFound(
                    ref,
                    "version %d has been cleaned up, and the changes from version %d on cannot be told without it. Read the whole table instead."
                        .formatted(version, table.first())));
  }
}
