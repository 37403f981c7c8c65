package dev.sparklance.stream;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.scan.plan.FragmentSlice;
import dev.sparklance.spark.Cluster;
import dev.sparklance.spark.Shipped;
import dev.sparklance.table.DataFragment;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.commons.io.function.Uncheck;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.util.TaskCompletionListener;
import org.roaringbitmap.RoaringBitmap;
import scala.Tuple2;

/**
 * The deleted and inserted rows that pair up as updates, since they have the same version and key.
 * A stream cannot have a window, so a job finds them before the rows are read.
 *
 * @param offsets of the rows that have a partner
 */
record UpdatePairs(Map<Place, RoaringBitmap> offsets) implements Serializable {
  static final UpdatePairs NONE = new UpdatePairs(Map.of());

  record Place(long version, ChangePiece.Type type, int fragment) implements Serializable {}

  /** {@code tasks} read just the keys. */
  static UpdatePairs find(List<ChangeTask> tasks) {
    if (tasks.isEmpty()) {
      return NONE;
    }
    JavaSparkContext spark =
        JavaSparkContext.fromSparkContext(SparkSession.active().sparkContext());
    Map<Place, RoaringBitmap> offsets = new HashMap<>();
    Cluster.withSessionSettings(
            () ->
                spark
                    .parallelize(tasks.stream().map(Shipped::new).toList(), tasks.size())
                    .flatMapToPair(task -> keys((ChangeTask) task.open()))
                    .groupByKey(tasks.size())
                    .mapPartitions(groups -> List.of(new Shipped(pair(groups))).iterator())
                    .collect())
        .forEach(
            found ->
                ((UpdatePairs) found.open())
                    .offsets.forEach(
                        (place, rows) ->
                            offsets.merge(
                                place, rows, (some, more) -> RoaringBitmap.or(some, more))));
    return new UpdatePairs(offsets);
  }

  /** Just the pairs that the rows of some pieces are in. */
  UpdatePairs of(List<ChangePiece> pieces) {
    Map<Place, RoaringBitmap> some = new HashMap<>();
    for (ChangePiece piece : offsets.isEmpty() ? List.<ChangePiece>of() : pieces) {
      for (FragmentSlice slice : piece.slices()) {
        for (ChangePiece.Type type : ChangePiece.Type.values()) {
          some.computeIfAbsent(
              new Place(piece.version().version(), type, slice.fragment().id()), offsets::get);
        }
      }
    }
    return new UpdatePairs(some);
  }

  /** Tells by its address whether a row has a partner. */
  LongPredicate in(long version, ChangePiece.Type type) {
    return offsets.isEmpty()
        ? address -> false
        : address -> {
          RoaringBitmap rows = offsets.get(new Place(version, type, DataFragment.idOf(address)));
          return rows != null && rows.contains((int) address);
        };
  }

  /** Each row's version and key, and its address, which is inverted for a delete. */
  private static Iterator<Tuple2<Tuple2<Long, UnsafeRow>, Long>> keys(ChangeTask task) {
    PartitionReader<Tuple2<Tuple2<Long, UnsafeRow>, Long>> reader = task.read(KeyReader::new);
    TaskContext.get()
        .addTaskCompletionListener((TaskCompletionListener) unused -> Uncheck.run(reader::close));
    return Stream.generate(() -> Uncheck.get(reader::next))
        .takeWhile(more -> more)
        .map(more -> reader.get())
        .iterator();
  }

  /** If a key has more rows of one type than of the other, the first of them pair up. */
  private static UpdatePairs pair(
      Iterator<Tuple2<Tuple2<Long, UnsafeRow>, Iterable<Long>>> groups) {
    Map<Place, RoaringBitmap> offsets = new HashMap<>();
    groups.forEachRemaining(
        group -> {
          long[] rows =
              StreamSupport.stream(group._2().spliterator(), false)
                  .mapToLong(row -> row)
                  .sorted()
                  .toArray();
          int deletes = (int) Arrays.stream(rows).filter(row -> row < 0).count();
          int pairs = Math.min(deletes, rows.length - deletes);
          for (long row : Arrays.copyOfRange(rows, deletes - pairs, deletes + pairs)) {
            long address = row < 0 ? ~row : row;
            ChangePiece.Type type = row < 0 ? ChangePiece.Type.DELETE : ChangePiece.Type.INSERT;
            offsets
                .computeIfAbsent(
                    new Place(group._1()._1(), type, DataFragment.idOf(address)),
                    unused -> new RoaringBitmap())
                .add((int) address);
          }
        });
    return new UpdatePairs(offsets);
  }

  private static final class KeyReader
      implements PartitionReader<Tuple2<Tuple2<Long, UnsafeRow>, Long>> {
    private final long version;
    private final boolean deletes;
    private final AddressedRows rows;

    KeyReader(Snapshot version, ChangePiece.Run run) {
      this.version = version.version();
      deletes = run.type() == ChangePiece.Type.DELETE;
      rows = run.rows().get();
    }

    @Override
    public boolean next() {
      return rows.next();
    }

    @Override
    public Tuple2<Tuple2<Long, UnsafeRow>, Long> get() {
      return new Tuple2<>(
          new Tuple2<>(version, rows.bytes().copy()), deletes ? ~rows.address() : rows.address());
    }

    @Override
    public void close() {
      rows.close();
    }
  }
}
