package dev.sparklance.search;

import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.RowFetcher;
import dev.sparklance.scan.task.SplitReader;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.ArrayType;

/**
 * Compares a query with vectors one by one. Unlike Lance's own flat search, it can take part of a
 * fragment, several query vectors, and vectors of any type.
 *
 * @param vectors reads the column and the row id
 */
public record ExactSearch(ReadSpec vectors, Metric metric, RowFilter filter)
    implements Serializable {

  List<SearchHit> in(Split split, float[][] query, Wanted wanted) {
    BestHits best = BestHits.nearest(wanted);
    SplitReader.forEachRow(vectors, split, row -> measure(row, query, best::add));
    return best.toList();
  }

  void among(List<Long> rowIds, float[][] query, Consumer<SearchHit> hits) {
    if (!rowIds.isEmpty()) {
      new RowFetcher(vectors).forEachRow(rowIds, row -> measure(row, query, hits));
    }
  }

  /** The vectors of a row that starts with the columns of this read, unless it is not searched. */
  public Optional<float[][]> vectorsOf(InternalRow row) {
    return row.isNullAt(0) || !filter.allows(row.getLong(1))
        ? Optional.empty()
        : Optional.of(
            QueryVectors.stored(
                row.getArray(0), (ArrayType) vectors.columns().fields()[0].dataType()));
  }

  private void measure(InternalRow row, float[][] query, Consumer<SearchHit> hits) {
    vectorsOf(row)
        .ifPresent(stored -> hits.accept(new SearchHit(row.getLong(1), distance(query, stored))));
  }

  /** The sum, over the query's vectors, of the distance to the nearest stored vector. */
  private float distance(float[][] query, float[][] stored) {
    float sum = 0;
    for (float[] wanted : query) {
      float least = Float.NaN;
      for (float[] vector : stored) {
        least = vector.length == 0 ? least : Metric.nearer(metric.between(wanted, vector), least);
      }
      sum += least;
    }
    return sum;
  }
}
