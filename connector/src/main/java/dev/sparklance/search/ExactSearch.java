package dev.sparklance.search;

import dev.sparklance.engine.SearchHit;
import dev.sparklance.read.ReadSpec;
import dev.sparklance.read.RowFetcher;
import dev.sparklance.read.Split;
import dev.sparklance.read.SplitReader;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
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
    SplitReader.forEachRow(vectors, split, row -> measure(row, query, best));
    return best.toList();
  }

  void among(List<Long> rowIds, float[][] query, BestHits best) {
    if (!rowIds.isEmpty()) {
      new RowFetcher(vectors).forEachRow(rowIds, row -> measure(row, query, best));
    }
  }

  /** A row's distance is the sum, over the query's vectors, of that to its own nearest vector. */
  private void measure(InternalRow row, float[][] query, BestHits best) {
    long rowId = row.getLong(1);
    if (row.isNullAt(0) || !filter.allows(rowId)) {
      return;
    }
    ArrayType type = (ArrayType) vectors.columns().fields()[0].dataType();
    float[][] stored =
        type.elementType() instanceof FloatType
            ? new float[][] {row.getArray(0).toFloatArray()}
            : QueryVectors.of(row.getArray(0), type);
    float sum = 0;
    for (float[] wanted : query) {
      float least = Float.NaN;
      for (float[] vector : stored) {
        float distance = vector.length == 0 ? Float.NaN : metric.between(wanted, vector);
        least = distance < least || Float.isNaN(least) ? distance : least;
      }
      sum += least;
    }
    best.add(new SearchHit(rowId, sum));
  }
}
