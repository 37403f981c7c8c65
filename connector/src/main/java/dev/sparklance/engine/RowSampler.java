package dev.sparklance.engine;

import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Measures rows in memory. File sizes cannot: a megabyte of text may be stored in a few bytes. */
public final class RowSampler {
  private record Key(List<Long> positions, List<List<String>> columns) {}

  private RowSampler() {}

  /** The mean bytes in these columns of the rows at these positions in the table. */
  public static long meanWidth(
      Snapshot snapshot, List<Long> positions, List<List<String>> columns) {
    List<String> names = columns.stream().map(ScanRequest::projected).toList();
    return snapshot.remember(
        new Key(positions, columns),
        "sample",
        dataset -> {
          long bytes = 0;
          try (ArrowReader reader = dataset.take(positions, names)) {
            while (reader.loadNextBatch()) {
              for (FieldVector vector : reader.getVectorSchemaRoot().getFieldVectors()) {
                bytes += vector.getBufferSize();
              }
            }
          }
          return bytes / positions.size();
        });
  }
}
