package dev.sparklance.search.join;

import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.engine.scan.RowRefs;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.scan.task.RowFetcher;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.collections4.iterators.LazyIteratorChain;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * Makes the rows of a join's result: a query's columns, the found row's, and their distance.
 *
 * @param stored the table's columns that are wanted
 * @param hitsPerFetch keeps the rows that a task holds to a few megabytes
 */
record JoinedRows(ReadSpec stored, List<DataType> queryTypes, int hitsPerFetch, SQLMetric count)
    implements Serializable {
  private static final long BYTES_PER_FETCH = 16 << 20;
  private static final int MOST_HITS_PER_FETCH = 1 << 16;

  private record Hit(UnsafeRow query, SearchHit row) {}

  static JoinedRows of(ReadSpec stored, List<DataType> queryTypes, SQLMetric count) {
    long width =
        new ScanPlanner(stored).estimateTableBytes() / Math.max(1, stored.snapshot().countRows());
    return new JoinedRows(
        stored,
        queryTypes,
        (int) Math.max(1, Math.min(MOST_HITS_PER_FETCH, BYTES_PER_FETCH / Math.max(1, width))),
        count);
  }

  /** {@code byAddress} says whether the results name rows by their addresses or by their ids. */
  Iterator<InternalRow> of(Iterator<Found> results, boolean byAddress) {
    Iterator<Hit> hits = hitsOf(results);
    UnsafeProjection copy = UnsafeProjection.create(stored.columns());
    UnsafeProjection flatten =
        UnsafeProjection.create(
            Stream.of(
                    queryTypes.stream(),
                    Arrays.stream(stored.columns().fields()).map(StructField::dataType),
                    Stream.of(DataTypes.FloatType))
                .flatMap(types -> types)
                .toArray(DataType[]::new));
    return new LazyIteratorChain<>() {
      @Override
      protected @Nullable Iterator<InternalRow> nextIterator(int number) {
        List<Hit> some = IteratorUtils.toList(IteratorUtils.boundedIterator(hits, hitsPerFetch));
        long[] names =
            some.stream().mapToLong(hit -> hit.row().rowId()).sorted().distinct().toArray();
        List<InternalRow> rows =
            fetch(byAddress ? RowRefs.at(names) : new RowRefs(names, null), copy);
        count.add(some.size());
        return some.isEmpty()
            ? null
            : IteratorUtils.transformedIterator(
                some.iterator(),
                hit ->
                    flatten.apply(
                        new JoinedRow(
                            new JoinedRow(
                                hit.query(),
                                rows.get(Arrays.binarySearch(names, hit.row().rowId()))),
                            new GenericInternalRow(new Object[] {hit.row().value()}))));
      }
    };
  }

  private List<InternalRow> fetch(RowRefs refs, UnsafeProjection copy) {
    if (stored.columns().isEmpty() || refs.size() == 0) {
      return Collections.nCopies(refs.size(), InternalRow.empty());
    }
    List<InternalRow> rows = new ArrayList<>(refs.size());
    new RowFetcher(stored).forEachRow(refs, row -> rows.add(copy.apply(row).copy()));
    return rows;
  }

  private static Iterator<Hit> hitsOf(Iterator<Found> results) {
    return new LazyIteratorChain<>() {
      @Override
      protected @Nullable Iterator<Hit> nextIterator(int number) {
        if (!results.hasNext()) {
          return null;
        }
        Found found = results.next();
        return IntStream.range(0, found.nearest().queries())
            .boxed()
            .flatMap(
                query ->
                    Arrays.stream(found.nearest().drain(query))
                        .map(row -> new Hit(found.queries().get(query), row)))
            .iterator();
      }
    };
  }
}
