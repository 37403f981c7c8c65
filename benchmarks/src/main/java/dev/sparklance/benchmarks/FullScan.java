package dev.sparklance.benchmarks;

import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Has Spark copy every value of a table into rows, and answers with their total size. Spark's noop
 * sink would do the same work, but has no answer and fails on Delta's deletion vectors.
 */
final class FullScan implements Read {
  @Override
  public Dataset<Row> frame(Table table, int round) {
    return table.spark().table(table.name());
  }

  @Override
  public List<Row> run(Table table, int round) {
    JavaRDD<InternalRow> rows = frame(table, round).queryExecution().toRdd().toJavaRDD();
    return List.of(RowFactory.create(rows.mapPartitions(FullScan::bytes).reduce(Long::sum)));
  }

  private static Iterator<Long> bytes(Iterator<InternalRow> rows) {
    long bytes = 0;
    while (rows.hasNext()) {
      // The cast proves that the row holds its values, and is no lazy view of a batch.
      bytes += ((UnsafeRow) rows.next()).getSizeInBytes();
    }
    return List.of(bytes).iterator();
  }
}
