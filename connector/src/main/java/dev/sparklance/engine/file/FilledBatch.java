package dev.sparklance.engine.file;

import dev.sparklance.engine.Native;
import dev.sparklance.engine.workaround.BlobLayout;
import dev.sparklance.engine.workaround.page.BatchSlice;
import dev.sparklance.engine.workaround.page.FieldData;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Rows in Arrow's layout, on their way to Lance.
 *
 * @param dictionaries the values of each dictionary column, by the id of its encoding
 */
public record FilledBatch(ArrowRecordBatch rows, Map<Long, ArrowRecordBatch> dictionaries)
    implements AutoCloseable {
  public List<FieldData> columns(Schema schema) {
    return FieldData.of(schema.getFields(), rows, dictionaries);
  }

  /** A batch of some of its rows, which outlives this one. See {@link BatchSlice}. */
  public FilledBatch slice(List<FieldData> columns, int from, int to, List<FieldData> pageEnds) {
    return with(BatchSlice.of(columns, column -> from, to - from, pageEnds, Native.allocator()));
  }

  /**
   * Two batches that take the place of this one, and can go into different files. Each has the
   * payloads of the blobs, which lie in the first row of the last column.
   */
  public List<FilledBatch> splitAt(int row, FileSpec files) {
    try (FilledBatch whole = this) {
      List<FieldData> columns = columns(BlobLayout.physical(files.schema()));
      int payloads = BlobLayout.appliesTo(files.schema()) ? columns.size() - 1 : -1;
      return List.of(
          whole.slice(columns, 0, row, List.of()),
          with(
              BatchSlice.of(
                  columns,
                  column -> column == payloads ? 0 : row,
                  rows.getLength() - row,
                  List.of(),
                  Native.allocator())));
    }
  }

  private FilledBatch with(ArrowRecordBatch otherRows) {
    return new FilledBatch(
        otherRows,
        dictionaries.entrySet().stream()
            .collect(Collectors.toMap(Map.Entry::getKey, entry -> shared(entry.getValue()))));
  }

  /** Takes the place of this batch. */
  public FilledBatch withoutLastRow(FileSpec files) {
    try (FilledBatch whole = this) {
      return whole.slice(
          columns(BlobLayout.physical(files.schema())), 0, rows.getLength() - 1, List.of());
    }
  }

  private static ArrowRecordBatch shared(ArrowRecordBatch batch) {
    return new ArrowRecordBatch(batch.getLength(), batch.getNodes(), batch.getBuffers());
  }

  @Override
  public void close() {
    rows.close();
    dictionaries.values().forEach(ArrowRecordBatch::close);
  }
}
