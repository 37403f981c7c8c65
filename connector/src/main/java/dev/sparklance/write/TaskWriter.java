package dev.sparklance.write;

import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.error.Refusal;
import dev.sparklance.filter.RowCondition;
import dev.sparklance.spark.Shipped;
import dev.sparklance.table.DataFragment;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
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
   * @param required a condition that every row must meet, and the error if one does not
   * @param reshaping fits the rows to the table, if Spark has not
   */
  record Factory(
      FileSpec files,
      StructType source,
      @Nullable Requirement required,
      @Nullable Reshaping reshaping)
      implements DataWriterFactory {
    @Override
    public DataWriter<InternalRow> createWriter(int partitionId, long taskId) {
      return new TaskWriter(this);
    }
  }

  record Requirement(RowCondition condition, StructType shown) implements Serializable {}

  record Result(List<DataFragment> written) implements Serializable {}

  private final Factory job;
  private final LayoutWriter rows;
  private final UnaryOperator<InternalRow> reshape;
  private final Predicate<InternalRow> allowed;

  private TaskWriter(Factory job) {
    this.job = job;
    Reshaping reshaping = job.reshaping();
    this.rows =
        new LayoutWriter(job.files(), reshaping == null ? job.source() : reshaping.target());
    this.reshape = reshaping == null ? row -> row : reshaping.compile();
    this.allowed = job.required() == null ? row -> true : job.required().condition().compile();
  }

  @Override
  public void write(InternalRow row) {
    if (!allowed.test(row)) {
      throw outside(row, Objects.requireNonNull(job.required()));
    }
    rows.write(reshape.apply(row));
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

  private Refusal outside(InternalRow row, Requirement required) {
    String values =
        Arrays.stream(required.shown().fields())
            .map(
                field ->
                    field.name()
                        + " = "
                        + new Literal(
                            row.get(job.source().fieldIndex(field.name()), field.dataType()),
                            field.dataType()))
            .collect(Collectors.joining(", "));
    return Refusal.invalidValue(
        job.files().table(),
        "a new row with %s is outside the overwrite condition. Filter the new rows, or widen the condition."
            .formatted(values));
  }
}
