package dev.sparklance.write.column;

import dev.sparklance.engine.FilledBatch;
import dev.sparklance.option.FileFormat;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** Collects Spark's rows into Arrow batches. */
public final class RowBuffer implements AutoCloseable {
  private final BatchBuilder batch;
  private final ColumnWriter[] columns;
  private final long leastRowWidth;
  private int rows;

  /** {@code source} has the type of the values for each of the fields, in order. */
  public RowBuffer(List<Field> fields, StructType source, FileFormat format) {
    batch = new BatchBuilder(format);
    columns = new ColumnWriter[fields.size()];
    Arrays.setAll(
        columns,
        i ->
            ColumnWriters.of(
                new Target(
                    fields.get(i), source.fields()[i].dataType(), fields.get(i).getName(), batch)));
    leastRowWidth = fields.stream().mapToLong(ColumnWriters::leastWidth).sum();
  }

  public void add(InternalRow row) {
    for (int i = 0; i < columns.length; i++) {
      columns[i].write(row, i);
    }
    rows++;
  }

  /** Adds a row whose column {@code i} is value {@code ordinals[i]} of {@code sources[i]}. */
  public void add(InternalRow[] sources, int[] ordinals) {
    for (int i = 0; i < columns.length; i++) {
      columns[i].write(sources[i], ordinals[i]);
    }
    rows++;
  }

  public int rows() {
    return rows;
  }

  public long bytes() {
    return rows * leastRowWidth + batch.variableBytes;
  }

  /** Hands over the rows so far. */
  public FilledBatch take() {
    for (ColumnWriter column : columns) {
      column.drain();
    }
    FilledBatch filled = batch.finish(rows);
    rows = 0;
    return filled;
  }

  @Override
  public void close() {
    batch.release();
  }
}
