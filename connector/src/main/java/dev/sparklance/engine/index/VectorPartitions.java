package dev.sparklance.engine.index;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.Blob;
import dev.sparklance.engine.file.ExternalBlobs;
import dev.sparklance.engine.format.IvfFile;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.IndexSegment;
import java.io.IOException;
import java.io.Serializable;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongToIntFunction;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.file.LanceFileReader;

/**
 * The partitions of a vector index of any type: their centroids, and the rows in each. Segments
 * with the same centroids share their partitions.
 *
 * @param centroids end to end
 */
public record VectorPartitions(
    Snapshot snapshot, int dimension, float[] centroids, List<Segment> segments)
    implements Serializable {
  /** The partition of a row that the index lacks. */
  public static final int NONE = -1;

  private static final String MODEL = "index.idx";
  private static final String ENTRIES = "auxiliary.idx";
  private static final int BATCH_ROWS = 1 << 16;

  /** {@code first} is the number that its first partition has among all. */
  public record Segment(Location folder, Set<Integer> fragmentIds, int first)
      implements Serializable {}

  private record Key(String index) {}

  /** Nothing if an early Lance release laid the index out in another way. */
  public static Optional<VectorPartitions> of(IndexEntry index, int dimension) {
    return index
        .snapshot()
        .remember(new Key(index.name()), "read an index of", unused -> read(index, dimension));
  }

  public int count() {
    return centroids.length / dimension;
  }

  /** Gives the partition of each row id in some fragments, or {@link #NONE}. */
  public LongToIntFunction ofRowsIn(Set<Integer> fragmentIds) {
    RowPartitions[] found =
        segments.stream()
            .filter(segment -> !Collections.disjoint(segment.fragmentIds(), fragmentIds))
            .map(segment -> SoftCache.remember(snapshot, segment.folder(), () -> rowsOf(segment)))
            .toArray(RowPartitions[]::new);
    return rowId -> {
      int partition = NONE;
      for (int i = 0; i < found.length && partition == NONE; i++) {
        partition = found[i].get(rowId);
      }
      return partition;
    };
  }

  private RowPartitions rowsOf(Segment segment) throws Exception {
    Location entries = segment.folder().child(ENTRIES);
    int[] lengths = ivfOf(snapshot.table(), entries).lengths();
    RowPartitions rows = new RowPartitions();
    try (LanceFileReader file = Batches.openFile(snapshot.table(), entries);
        // Without its quotes, lance-core takes this name for a column that no file stores.
        ArrowReader batches =
            file.readAll(List.of("`" + ColumnNames.ROW_ID + "`"), null, BATCH_ROWS)) {
      int partition = -1;
      int left = 0;
      while (batches.loadNextBatch()) {
        UInt8Vector ids = (UInt8Vector) batches.getVectorSchemaRoot().getVector(0);
        for (int row = 0; row < ids.getValueCount(); row++, left--) {
          while (left == 0) {
            left = lengths[++partition];
          }
          rows.put(ids.get(row), segment.first() + partition);
        }
      }
    }
    return rows;
  }

  private static Optional<VectorPartitions> read(IndexEntry index, int dimension) throws Exception {
    Map<FloatBuffer, Integer> models = new LinkedHashMap<>();
    List<Segment> segments = new ArrayList<>();
    int count = 0;
    for (IndexSegment segment : index.segments()) {
      Optional<Location> folder = IndexFiles.find(index.snapshot(), segment, ENTRIES);
      if (folder.isEmpty()
          || !isCurrentFormat(index.snapshot().table(), folder.get().child(ENTRIES))) {
        return Optional.empty();
      }
      FloatBuffer model =
          FloatBuffer.wrap(ivfOf(index.snapshot().table(), folder.get().child(MODEL)).centroids());
      Integer first = models.putIfAbsent(model, count);
      segments.add(new Segment(folder.get(), segment.fragmentIds(), first == null ? count : first));
      count += first == null ? model.limit() / dimension : 0;
    }
    FloatBuffer centroids = FloatBuffer.allocate(count * dimension);
    models.keySet().forEach(model -> centroids.put(model.array()));
    return Optional.of(
        new VectorPartitions(index.snapshot(), dimension, centroids.array(), segments));
  }

  /** A file ends with the major and the minor number of its format, and four letters. */
  private static boolean isCurrentFormat(TableRef table, Location location) throws IOException {
    try (Blob file = ExternalBlobs.open(location, table.storage())) {
      byte[] version = file.read(file.size() - 8, 4);
      return version[0] > 0 || version[2] > 2;
    }
  }

  private static IvfFile ivfOf(TableRef table, Location location) throws Exception {
    try (LanceFileReader file = Batches.openFile(table, location);
        Blob bytes = ExternalBlobs.open(location, table.storage())) {
      return IvfFile.read(
          bytes, Integer.parseInt(file.schema().getCustomMetadata().get("lance:ivf")));
    }
  }
}
