package dev.sparklance.stream;

import dev.sparklance.scan.plan.FragmentSlice;
import dev.sparklance.spark.Cluster;
import dev.sparklance.spark.Shipped;
import dev.sparklance.table.DataFragment;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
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

  /** Up to this many changed rows, the driver pairs them sooner than a shuffle would. */
  private static final long MOST_ROWS_ON_DRIVER = 200_000;

  /** {@code tasks} read just the keys, of about {@code rows} rows. */
  static UpdatePairs find(List<ChangeTask> tasks, long rows) {
    if (tasks.isEmpty()) {
      return NONE;
    }
    if (rows <= MOST_ROWS_ON_DRIVER) {
      return ChangeKeys.pair(Cluster.map(tasks, task -> ChangeKeys.of(task, 1).get(0)));
    }
    JavaSparkContext spark =
        JavaSparkContext.fromSparkContext(SparkSession.active().sparkContext());
    int groups = (int) (1 + rows / MOST_ROWS_ON_DRIVER);
    Map<Place, RoaringBitmap> offsets = new HashMap<>();
    Cluster.withSessionSettings(
            () ->
                spark
                    .parallelize(tasks.stream().map(Shipped::new).toList(), tasks.size())
                    .flatMapToPair(
                        task -> numbered(ChangeKeys.of((ChangeTask) task.open(), groups)))
                    .groupByKey(groups)
                    .map(group -> new Shipped(ChangeKeys.pair(group._2())))
                    .collect())
        .forEach(
            found ->
                ((UpdatePairs) found.open())
                    .offsets.forEach(
                        (place, some) ->
                            offsets.merge(
                                place, some, (one, more) -> RoaringBitmap.or(one, more))));
    return new UpdatePairs(offsets);
  }

  private static Iterator<Tuple2<Integer, byte[]>> numbered(List<byte[]> groups) {
    return IntStream.range(0, groups.size())
        .mapToObj(group -> new Tuple2<>(group, groups.get(group)))
        .iterator();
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
}
