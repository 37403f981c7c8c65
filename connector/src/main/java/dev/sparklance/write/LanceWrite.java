package dev.sparklance.write;

import dev.sparklance.commit.CommitResult;
import dev.sparklance.commit.change.Change;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Settings;
import dev.sparklance.spark.Shipped;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.distributions.Distribution;
import org.apache.spark.sql.connector.distributions.Distributions;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.RequiresDistributionAndOrdering;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.VariantType;

/** A job whose tasks write data files, which the driver then hands to {@code completion}. */
public final class LanceWrite implements Write, RequiresDistributionAndOrdering {
  /** Takes over the files of a job that succeeded, and commits them now or later. */
  public interface Completion {
    Optional<CommitResult> complete(List<DataFragment> written);
  }

  private final TaskWriter.Factory tasks;
  private final Supplier<Completion> completion;
  private Optional<CommitResult> result = Optional.empty();
  private final Optional<Supplier<StreamingWrite>> streaming;

  LanceWrite(TaskWriter.Factory tasks, Completion completion) {
    this(tasks, () -> completion, Optional.empty());
  }

  LanceWrite(
      TaskWriter.Factory tasks,
      Supplier<Completion> completion,
      Optional<Supplier<StreamingWrite>> streaming) {
    this.streaming = streaming;
    this.tasks = tasks;
    this.completion = completion;
  }

  @Override
  public String description() {
    return "Lance write to " + tasks.files().table();
  }

  @Override
  public String toString() {
    return description();
  }

  @Override
  public BatchWrite toBatch() {
    Completion ofBatch = completion.get();
    return new CommittingBatchWrite(tasks.files().table(), description()) {
      @Override
      public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
        return tasks;
      }

      @Override
      protected void complete(WriterCommitMessage[] messages) {
        result = ofBatch.complete(written(messages));
      }

      @Override
      protected List<DataFragment> files(WriterCommitMessage[] messages) {
        return written(messages);
      }
    };
  }

  @Override
  public StreamingWrite toStreaming() {
    return streaming
        .orElseThrow(
            () ->
                Refusal.invalidOption(
                    tasks.files().table(),
                    "a stream cannot replace its schema or format, or some of its rows."
                        + " Leave out overwriteSchema, data_storage_version and"
                        + " replaceWhere, or use foreachBatch."))
        .get();
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return WriteMetrics.supported();
  }

  @Override
  public CustomTaskMetric[] reportDriverMetrics() {
    return WriteMetrics.of(result);
  }

  @Override
  public int requiredNumPartitions() {
    // A layout has a shuffle of its own.
    return tasks.files().layout().isEmpty()
        ? tasks.files().options().find(Settings.WRITE_PARALLELISM).orElse(0)
        : 0;
  }

  /** Spark sets the number of tasks only with a clustering, so rows are spread by all they hold. */
  @Override
  public Distribution requiredDistribution() {
    if (requiredNumPartitions() == 0) {
      return Distributions.unspecified();
    }
    var columns =
        Arrays.stream(tasks.source().fields())
            .filter(field -> isHashable(field.dataType()))
            .map(field -> Expressions.column(QuotingUtils.quoteIdentifier(field.name())))
            .toArray(NamedReference[]::new);
    if (columns.length == 0) {
      throw Refusal.invalidOption(
          tasks.files().table(),
          "write_parallelism needs a column that holds no map or variant. Use repartition"
              + " instead.");
    }
    return Distributions.clustered(columns);
  }

  @Override
  public SortOrder[] requiredOrdering() {
    return new SortOrder[0];
  }

  /** Whether Spark can spread rows by values of a type. */
  public static boolean isHashable(DataType type) {
    return !type.existsRecursively(part -> part instanceof MapType || part instanceof VariantType);
  }

  static List<DataFragment> written(WriterCommitMessage[] messages) {
    return Shipped.openAll(messages, TaskWriter.Result.class).stream()
        .flatMap(task -> task.written().stream())
        .toList();
  }

  /** Makes the change that commits a job's files, and deletes them if that fails. */
  static Change orDiscard(
      TableRef table, List<DataFragment> written, Function<List<DataFragment>, Change> change) {
    try {
      return change.apply(written);
    } catch (RuntimeException e) {
      TableDirectory.discard(table, written);
      throw e;
    }
  }
}
