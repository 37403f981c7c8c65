package dev.sparklance.search.join;

import dev.sparklance.search.QueryVectors;
import dev.sparklance.search.VectorSearch;
import dev.sparklance.spark.Scala;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.collections4.iterators.LazyIteratorChain;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.jspecify.annotations.Nullable;

/**
 * Checks the rows of a query table, and packs them into batches.
 *
 * @param input the columns of those rows
 * @param kept those that the join returns
 * @param mostQueries in a batch, so that their results fit in memory
 */
record QueryBatcher(
    VectorSearch search,
    List<Attribute> input,
    List<Attribute> kept,
    Expression vector,
    List<Expression> keys,
    int mostQueries)
    implements Serializable {
  private static final long MOST_BYTES = 1 << 20;

  /** A query whose vector or key is NULL finds nothing, and is left out. */
  Iterator<QueryBatch> batches(int partition, Iterator<InternalRow> rows) {
    UnsafeProjection keep = project(kept);
    UnsafeProjection keyOf = project(keys);
    Expression bound =
        BindReferences.bindReference(
            vector, package$.MODULE$.AttributeSeq(Scala.seq(input)), false);
    return new LazyIteratorChain<>() {
      @Override
      protected @Nullable Iterator<QueryBatch> nextIterator(int number) {
        QueryBatch batch =
            QueryBatch.empty((long) partition << Integer.SIZE | number, search.field().dimension());
        long rowBytes = 0;
        while (batch.size() < mostQueries
            && rowBytes + batch.vectors().bytes() < MOST_BYTES
            && rows.hasNext()) {
          InternalRow row = rows.next();
          Object value = bound.eval(row);
          UnsafeRow key = keyOf.apply(row);
          if (value != null && !key.anyNull()) {
            UnsafeRow copy = keep.apply(row).copy();
            rowBytes += copy.getSizeInBytes();
            batch.add(
                copy,
                keys.isEmpty() ? key : key.copy(),
                search.check(QueryVectors.of(value, vector.dataType())));
          }
        }
        batch.vectors().trim();
        return batch.size() == 0 ? null : List.of(batch).iterator();
      }
    };
  }

  private UnsafeProjection project(List<? extends Expression> values) {
    return UnsafeProjection.create(Scala.seq(values), Scala.seq(input));
  }
}
