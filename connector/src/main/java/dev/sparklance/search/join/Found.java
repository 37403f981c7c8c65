package dev.sparklance.search.join;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.collections4.iterators.LazyIteratorChain;
import org.apache.commons.collections4.iterators.PeekingIterator;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * Rows that were found for the queries of one batch.
 *
 * @param queries what the join returns of them; of several results for a batch, only one has these
 */
record Found(long batch, List<UnsafeRow> queries, NearestLists nearest) implements Serializable {
  /** Makes one result of those that follow each other for the same batch. */
  static Iterator<Found> merge(Iterator<Found> sorted) {
    PeekingIterator<Found> parts = PeekingIterator.peekingIterator(sorted);
    return new LazyIteratorChain<>() {
      @Override
      protected @Nullable Iterator<Found> nextIterator(int count) {
        if (!parts.hasNext()) {
          return null;
        }
        Found first = parts.next();
        List<UnsafeRow> queries = new ArrayList<>(first.queries);
        while (parts.hasNext() && parts.peek().batch == first.batch) {
          Found more = parts.next();
          queries.addAll(more.queries);
          first.nearest.offerAll(more.nearest);
        }
        return List.of(new Found(first.batch, queries, first.nearest)).iterator();
      }
    };
  }
}
