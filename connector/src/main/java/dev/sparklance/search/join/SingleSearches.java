package dev.sparklance.search.join;

import dev.sparklance.search.SearchLocation;
import dev.sparklance.search.VectorSearch;
import dev.sparklance.search.Wanted;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.collections4.iterators.LazyIteratorChain;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/** Answers the queries of a join one by one, each as {@code vector_search} would. */
final class SingleSearches extends LazyIteratorChain<Found> {
  private final VectorSearch search;
  private final Wanted wanted;
  private final Iterator<QueryBatch> batches;

  SingleSearches(VectorSearch search, Wanted wanted, Iterator<QueryBatch> batches) {
    this.search = search;
    this.wanted = wanted;
    this.batches = batches;
  }

  @Override
  protected @Nullable Iterator<Found> nextIterator(int count) {
    if (!batches.hasNext()) {
      return null;
    }
    QueryBatch batch = batches.next();
    return IntStream.range(0, batch.size()).mapToObj(query -> find(batch, query)).iterator();
  }

  private Found find(QueryBatch batch, int query) {
    TaskContext.get().killTaskIfInterrupted();
    NearestLists nearest = new NearestLists(1, wanted);
    search
        .find(batch.vectors().get(query), wanted, SearchLocation.IN_THIS_THREAD)
        .forEach(hit -> nearest.offer(0, hit.rowId(), hit.value()));
    return new Found(batch.id(), List.of(batch.rows().get(query)), nearest);
  }
}
