package dev.sparklance.engine;

import java.util.Map;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;

/**
 * Rows in Arrow's layout, on their way to Lance.
 *
 * @param dictionaries the values of each dictionary column, by the id of its encoding
 */
public record FilledBatch(ArrowRecordBatch rows, Map<Long, ArrowRecordBatch> dictionaries)
    implements AutoCloseable {
  @Override
  public void close() {
    rows.close();
    dictionaries.values().forEach(ArrowRecordBatch::close);
  }
}
