package dev.sparklance.search.join;

import dev.sparklance.engine.index.VectorPartitions;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.search.Wanted;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongToIntFunction;
import java.util.stream.IntStream;
import org.apache.commons.collections4.iterators.LazyIteratorChain;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** One task's share of a join: some of the queries, a block at a time, with some of the rows. */
final class JoinTask extends LazyIteratorChain<Found> {
  /**
   * What all tasks of a join do.
   *
   * @param routing null if each query is compared with all rows of its key
   */
  record Plan(TableRows table, Wanted wanted, @Nullable Routing routing, SQLMetric pairs)
      implements Serializable {
    /** The memory of a query's partitions and of the rows that it finds. */
    long bytesPerQuery() {
      return (routing == null ? 0 : 2L * Long.BYTES * routing.probes())
          + (wanted.hasCount() ? (long) NearestLists.HIT_BYTES * wanted.k() : 0);
    }
  }

  /** A batch within the block, whose vectors the block has taken. */
  private record Part(long id, int first, List<UnsafeRow> rows) {}

  private record Running(List<Part> parts, NearestLists nearest, BlockJoin join) {}

  private final Plan plan;
  private final Split split;
  private final boolean passesQueries;
  private final Iterator<QueryBatch> batches;
  private @Nullable Running running;

  /** {@code passesQueries} says whether its results have the queries' rows. */
  JoinTask(Plan plan, Split split, boolean passesQueries, Iterator<QueryBatch> batches) {
    this.plan = plan;
    this.split = split;
    this.passesQueries = passesQueries;
    this.batches = batches;
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> endBlock());
  }

  @Override
  protected @Nullable Iterator<Found> nextIterator(int count) {
    if (running == null && !batches.hasNext()) {
      return null;
    }
    Running block = running == null ? startBlock() : running;
    running = block;
    // Without k, every found row is final, and there may be more of them than memory holds.
    long mostHeld =
        plan.wanted().hasCount()
            ? Long.MAX_VALUE
            : plan.table().blockBytes() / NearestLists.HIT_BYTES / 4;
    while (block.nearest().held() < mostHeld) {
      if (!block.join().step()) {
        endBlock();
        break;
      }
    }
    return block.parts().stream()
        .map(
            part ->
                new Found(
                    part.id(),
                    passesQueries ? part.rows() : List.of(),
                    block.nearest().take(part.first(), part.rows().size())))
        .iterator();
  }

  private Running startBlock() {
    TableRows table = plan.table();
    List<QueryBatch> taken = new ArrayList<>();
    long bytes = 0;
    int queries = 0;
    while (bytes < table.blockBytes() && queries < Groups.MOST_MEMBERS && batches.hasNext()) {
      QueryBatch batch = batches.next();
      taken.add(batch);
      bytes += batch.bytes() + batch.size() * plan.bytesPerQuery();
      queries += batch.size();
    }
    QueryBatch all = QueryBatch.empty(0, table.field().dimension());
    all.vectors()
        .reserve(
            (int) taken.stream().mapToLong(batch -> batch.vectors().bytes() / Float.BYTES).sum());
    List<Part> parts = new ArrayList<>();
    for (QueryBatch batch : taken) {
      parts.add(new Part(batch.id(), all.size(), batch.rows()));
      IntStream.range(0, batch.size()).forEach(query -> all.addFrom(batch, query));
    }
    taken.clear();
    QueryBlock block = QueryBlock.of(all, table.keys(), plan.wanted(), plan.routing());
    return new Running(
        parts, block.nearest(), new BlockJoin(table, split, block, placement(block)));
  }

  private BlockJoin.Placement placement(QueryBlock block) {
    Routing routing = plan.routing();
    LongToIntFunction partitionOf =
        routing == null
            ? id -> VectorPartitions.NONE
            : routing.partitions().ofRowsIn(split.fragmentIds());
    return new BlockJoin.Placement() {
      @Override
      public int partition(int key, InternalRow row) {
        return block.isRouted(key)
            ? partitionOf.applyAsInt(TableRows.idOf(row))
            : VectorPartitions.NONE;
      }

      @Override
      public long name(InternalRow row) {
        return plan.table().nameOf(row);
      }
    };
  }

  private void endBlock() {
    if (running != null) {
      plan.pairs().add(running.join().pairs());
      running.join().close();
      running = null;
    }
  }
}
