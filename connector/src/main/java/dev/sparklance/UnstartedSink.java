package dev.sparklance;

import dev.sparklance.error.Refusal;
import dev.sparklance.storage.TableRef;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.types.StructType;

/**
 * Stands for the table of {@code writeStream.start(path)} until the stream's columns are known.
 * Spark tells only its older kind of sink of {@code partitionBy}, so a stream begins with this one,
 * and an analyzer rule puts the table in its place.
 */
public final class UnstartedSink implements Sink {
  private final TableRef table;
  private final Transform[] partitions;
  private final Map<String, String> options;

  UnstartedSink(TableRef table, Transform[] partitions, Map<String, String> options) {
    this.partitions = partitions;
    this.table = table;
    this.options = options;
  }

  /** The table, which is created with these columns if it is missing. */
  public Table open(StructType columns) {
    return DeclaredTables.open(table, columns, partitions, options);
  }

  @Override
  public void addBatch(long batch, Dataset<Row> rows) {
    throw Refusal.unsupported(
        table,
        "this session lacks the connector's analyzer rules. Give the jar to Spark when it starts.");
  }
}
