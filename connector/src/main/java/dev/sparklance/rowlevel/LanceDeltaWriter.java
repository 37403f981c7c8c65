package dev.sparklance.rowlevel;

import dev.sparklance.commit.change.ColumnPatch;
import dev.sparklance.commit.change.Deletions;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.filter.RowRequirement;
import dev.sparklance.spark.Shipped;
import dev.sparklance.table.DataFragment;
import dev.sparklance.write.LayoutWriter;
import dev.sparklance.write.WriteMetrics;
import dev.sparklance.write.WriteProgress;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/** One task of a MERGE, UPDATE or DELETE. */
final class LanceDeltaWriter implements DeltaWriter<InternalRow> {
  record Result(
      List<DataFragment> written, Deletions deletions, long moved, List<ColumnPatch> patches)
      implements Serializable {}

  private final RowLevelJob job;
  private final Consumer<InternalRow> check;
  private final Deletions deletions = new Deletions();
  private @Nullable LayoutWriter newRows;
  private @Nullable UpdatedRowWriter updatedRows;
  private @Nullable UpdateRouter router;
  private long moved;

  LanceDeltaWriter(RowLevelJob job) {
    this.job = job;
    check = RowRequirement.compile(job.required(), job.files().table(), job.source());
  }

  @Override
  public void delete(InternalRow metadata, InternalRow address) {
    deletions.add(address.getLong(0));
  }

  @Override
  public void update(InternalRow metadata, InternalRow address, InternalRow row) {
    check.accept(row);
    if (!job.ownsFragments()) {
      move(address.getLong(0), metadata.getLong(0), row);
      return;
    }
    if (router == null) {
      router = new UpdateRouter(job, this::move);
    }
    router.update(address.getLong(0), metadata.getLong(0), row);
  }

  @Override
  public void insert(InternalRow row) {
    check.accept(row);
    add(row);
  }

  private void add(InternalRow row) {
    if (newRows == null) {
      newRows = new LayoutWriter(job.files(), job.source());
    }
    newRows.write(row);
  }

  @Override
  public WriterCommitMessage commit() {
    List<ColumnPatch> patches = router == null ? List.of() : router.finish();
    List<DataFragment> written = new ArrayList<>();
    if (updatedRows != null) {
      written.addAll(updatedRows.finish());
    }
    if (newRows != null) {
      written.addAll(newRows.finish());
    }
    return new Shipped(new Result(written, deletions, moved, patches));
  }

  @Override
  public void abort() {
    writers().forEach(LayoutWriter::abort);
    if (router != null) {
      TableDirectory.discard(job.files().table(), router.written());
    }
  }

  @Override
  public void close() {
    writers().forEach(LayoutWriter::close);
    if (router != null) {
      router.close();
    }
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    WriteProgress waiting =
        new WriteProgress(updatedRows == null ? 0 : updatedRows.waiting(), 0, 0);
    if (router != null) {
      waiting = waiting.plus(router.progress());
    }
    return WriteMetrics.of(
        writers().map(LayoutWriter::progress).reduce(waiting, WriteProgress::plus));
  }

  private void move(long address, long rowId, InternalRow row) {
    deletions.add(address);
    moved++;
    if (job.carried().columns().isEmpty() && !job.keepsRowIds()) {
      add(row);
      return;
    }
    if (updatedRows == null) {
      updatedRows = new UpdatedRowWriter(job);
    }
    updatedRows.write(address, rowId, row);
  }

  private Stream<LayoutWriter> writers() {
    return Stream.concat(
        Stream.ofNullable(newRows), Stream.ofNullable(updatedRows).map(UpdatedRowWriter::rows));
  }
}
