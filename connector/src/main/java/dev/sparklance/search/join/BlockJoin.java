package dev.sparklance.search.join;

import dev.sparklance.scan.plan.FragmentSlice;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.SplitReader;
import dev.sparklance.search.Metric;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;

/**
 * Joins a block of queries with the rows of some splits. It reads the rows a chunk at a time, sorts
 * each chunk by key and partition, and compares each such group with the queries that look in it.
 */
final class BlockJoin implements AutoCloseable {
  private static final int QUERIES_PER_STEP = 2048;

  /** Says where the rows of a key go. */
  interface Placement {
    /** The partition whose queries get a row, or {@link VectorPartitions#NONE} for all. */
    int partition(int key, InternalRow row);

    /** What a query that finds the row is given. */
    long name(InternalRow row);
  }

  /** Positions in the groups of the chunk's rows and of the block's queries. */
  private record Step(int rowsFrom, int rowsTo, int queriesFrom, int queriesTo) {}

  private final TableRows table;
  private final QueryBlock block;
  private final Placement placement;
  private final SplitReader reader;
  private final Iterator<InternalRow> rows;
  private final UnsafeProjection keyOf;
  private final Comparer comparer;
  private final VectorList chunk;
  private final Deque<Step> steps = new ArrayDeque<>();
  private long[] names = new long[16];
  private Groups rowGroups = new Groups();
  private long pairs;

  BlockJoin(TableRows table, Split split, QueryBlock block, Placement placement) {
    this.table = table;
    this.block = block;
    this.placement = placement;
    keyOf = table.keyReader();
    comparer =
        new Comparer(
            table.exact().metric(), table.field().multi(), block.vectors(), block.nearest());
    chunk = new VectorList(table.field().dimension());
    long rowsToRead = split.slices().stream().mapToLong(FragmentSlice::rows).sum();
    chunk.reserve(
        (int)
            Math.min(
                table.blockBytes() / Float.BYTES + chunk.dimension(),
                rowsToRead * chunk.dimension()));
    reader = new SplitReader(table.read(), split);
    rows = reader.rows();
  }

  /** Compares about a million pairs. Returns false once all are done. */
  boolean step() {
    while (steps.isEmpty()) {
      if (!rows.hasNext()) {
        return false;
      }
      readChunk();
      planSteps();
    }
    TaskContext.get().killTaskIfInterrupted();
    Step step = steps.remove();
    int[] someRows = rowGroups.members(step.rowsFrom(), step.rowsTo());
    int[] someQueries = block.groups().members(step.queriesFrom(), step.queriesTo());
    comparer.compare(someQueries, chunk, someRows, names);
    pairs += (long) someRows.length * someQueries.length;
    return true;
  }

  /** The pairs of a query and a row that were compared. */
  long pairs() {
    return pairs;
  }

  @Override
  public void close() {
    reader.close();
  }

  private void readChunk() {
    chunk.clear();
    rowGroups = new Groups();
    long mostBytes = table.blockBytes();
    while (chunk.bytes() < mostBytes && chunk.size() < Groups.MOST_MEMBERS && rows.hasNext()) {
      InternalRow row = rows.next();
      Integer key = block.keyNumbers().get(keyOf.apply(row));
      float[][] vectors = key == null ? null : table.exact().vectorsOf(row).orElse(null);
      if (key != null && vectors != null && hasDistance(vectors)) {
        rowGroups.add(key, placement.partition(key, row), chunk.size());
        if (chunk.size() == names.length) {
          names = Arrays.copyOf(names, 2 * names.length);
        }
        names[chunk.size()] = placement.name(row);
        chunk.add(vectors);
      }
    }
    rowGroups.sort();
  }

  /** A row that no query can find must not count towards the {@code k} in a partition. */
  private boolean hasDistance(float[][] vectors) {
    for (float[] vector : vectors) {
      float squares = Metric.dot(vector, 0, vector, 0, vector.length);
      if (squares > 0
          || (squares == 0 && vector.length > 0 && table.exact().metric() != Metric.COSINE)) {
        return true;
      }
    }
    return false;
  }

  private void planSteps() {
    for (int from = 0, to; from < rowGroups.size(); from = to) {
      long group = rowGroups.groupAt(from);
      to = rowGroups.startOf(group + 1);
      int firstQuery = block.groups().startOf(group);
      int lastQuery = block.groups().startOf(group + 1);
      for (int query = firstQuery; query < lastQuery; query += QUERIES_PER_STEP) {
        for (int row = from; row < to; row += Comparer.MOST_ROWS) {
          steps.add(
              new Step(
                  row,
                  Math.min(to, row + Comparer.MOST_ROWS),
                  query,
                  Math.min(lastQuery, query + QUERIES_PER_STEP)));
        }
      }
    }
  }
}
