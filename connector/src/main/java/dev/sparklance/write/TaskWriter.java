package dev.sparklance.write;

import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.filter.RowRequirement;
import dev.sparklance.spark.Shipped;
import dev.sparklance.table.DataFragment;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One task of an append or an overwrite. Its files count only once the driver commits them. */
final class TaskWriter implements DataWriter<InternalRow> {
  /**
   * What Spark sends to each task.
   *
   * @param reshaping fits the rows to the table, if Spark has not
   * @param required what every row must meet once it is fitted
   */
  record Factory(
      FileSpec files,
      StructType source,
      @Nullable Reshaping reshaping,
      List<RowRequirement> required)
      implements DataWriterFactory {
    /** Tasks that enforce the table's constraints. */
    static Factory of(FileSpec files, StructType source, @Nullable Reshaping reshaping) {
      Factory tasks = new Factory(files, source, reshaping, List.of());
      return tasks.requiring(files.table().naming(() -> files.constraints().on(tasks.fitted())));
    }

    Factory requiring(List<RowRequirement> more) {
      return new Factory(files, source, reshaping, ListUtils.union(required, more));
    }

    /** The columns of the rows that are written. */
    StructType fitted() {
      return reshaping == null ? source : reshaping.target();
    }

    @Override
    public DataWriter<InternalRow> createWriter(int partitionId, long taskId) {
      return new TaskWriter(this);
    }
  }

  record Result(List<DataFragment> written) implements Serializable {}

  private final LayoutWriter rows;
  private final UnaryOperator<InternalRow> reshape;
  private final Consumer<InternalRow> check;

  private TaskWriter(Factory job) {
    Reshaping reshaping = job.reshaping();
    this.rows = new LayoutWriter(job.files(), job.fitted());
    this.reshape = reshaping == null ? row -> row : reshaping.compile();
    this.check = RowRequirement.compile(job.required(), job.files().table(), job.fitted());
  }

  @Override
  public void write(InternalRow row) {
    InternalRow fitted = reshape.apply(row);
    check.accept(fitted);
    rows.write(fitted);
  }

  /** Spark takes the last metrics before {@link #commit}, so the files are completed here. */
  @Override
  public void writeAll(Iterator<InternalRow> all) {
    while (all.hasNext()) {
      write(all.next());
    }
    rows.finish();
  }

  @Override
  public WriterCommitMessage commit() {
    return new Shipped(new Result(rows.finish()));
  }

  @Override
  public void abort() {
    rows.abort();
  }

  @Override
  public void close() {
    rows.close();
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return WriteMetrics.of(rows.progress());
  }
}
