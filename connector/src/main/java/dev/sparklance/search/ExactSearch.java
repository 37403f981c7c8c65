package dev.sparklance.search;

import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.RowFetcher;
import dev.sparklance.scan.task.SplitReader;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.FloatType;

/**
 * Compares a query with vectors one by one. Unlike Lance's own flat search, it can take part of a
 * fragment, several query vectors, and vectors of any type.
 *
 * @param vectors reads the column and the row id
 */
record ExactSearch(ReadSpec vectors, Metric metric, RowFilter filter) implements Serializable {

  List<SearchHit> in(Split split, float[][] query, int k) {
    BestHits best = BestHits.lowest(k);
    SplitReader.forEachRow(vectors, split, row -> measure(row, query, best::admits, best::add));
    return best.toList();
  }

  void among(List<Long> rowIds, float[][] query, Consumer<SearchHit> hits) {
    if (!rowIds.isEmpty()) {
      new RowFetcher(vectors).forEachRow(rowIds, row -> measure(row, query, hit -> true, hits));
    }
  }

  private void measure(
      InternalRow row, float[][] query, Predicate<SearchHit> matters, Consumer<SearchHit> hits) {
    long rowId = row.getLong(1);
    if (row.isNullAt(0) || !filter.allows(rowId)) {
      return;
    }
    ArrayType type = (ArrayType) vectors.columns().fields()[0].dataType();
    ArrayData value = row.getArray(0);
    boolean floats = type.elementType() instanceof FloatType;
    float[][] stored = floats ? new float[][] {value.toFloatArray()} : QueryVectors.of(value, type);
    SearchHit hit = new SearchHit(rowId, distance(query, stored));
    // Floats are copied at once, with any number for a NULL, and few rows are worth looking again.
    if (matters.test(hit)
        && !(floats && IntStream.range(0, value.numElements()).anyMatch(value::isNullAt))) {
      hits.accept(hit);
    }
  }

  /** The sum, over the query's vectors, of the distance to the nearest stored vector. */
  private float distance(float[][] query, float[][] stored) {
    float sum = 0;
    for (float[] wanted : query) {
      float least = Float.NaN;
      for (float[] vector : stored) {
        float distance = vector.length == 0 ? Float.NaN : metric.between(wanted, vector);
        least = distance < least || Float.isNaN(least) ? distance : least;
      }
      sum += least;
    }
    return sum;
  }
}
