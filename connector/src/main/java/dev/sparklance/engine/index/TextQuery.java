package dev.sparklance.engine.index;

import dev.sparklance.table.ColumnNames;
import java.io.Serializable;
import java.util.List;
import java.util.function.LongConsumer;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.Dataset;
import org.lance.ipc.FullTextQuery;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/**
 * What a text search looks for.
 *
 * @param words the distinct words of {@code text}, as the index stores them
 * @param phrase whether a row must have all of them, adjacent and in order
 */
public record TextQuery(String text, List<String> words, boolean phrase) implements Serializable {

  /** Asks the column's index, which must have positions. */
  void forEachRowWithPhrase(Dataset dataset, String column, LongConsumer rowIds) throws Exception {
    ScanOptions options =
        new ScanOptions.Builder()
            .columns(List.of("_score"))
            .withRowId(true)
            .fullTextQuery(FullTextQuery.phrase(text, column))
            .build();
    try (LanceScanner scanner = dataset.newScan(options);
        ArrowReader batches = scanner.scanBatches()) {
      while (batches.loadNextBatch()) {
        UInt8Vector ids = (UInt8Vector) batches.getVectorSchemaRoot().getVector(ColumnNames.ROW_ID);
        for (int row = 0; row < ids.getValueCount(); row++) {
          rowIds.accept(ids.get(row));
        }
      }
    }
  }
}
