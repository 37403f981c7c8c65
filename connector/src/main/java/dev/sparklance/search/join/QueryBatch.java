package dev.sparklance.search.join;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Queries that travel together, and whose results meet again under its id.
 *
 * @param rows what the join returns of each query
 */
record QueryBatch(long id, List<UnsafeRow> rows, List<UnsafeRow> keys, VectorList vectors)
    implements Serializable {
  /** About what the JVM needs for the objects of one query and its list of rows. */
  private static final int OVERHEAD_BYTES = 200;

  static QueryBatch empty(long id, int dimension) {
    return new QueryBatch(id, new ArrayList<>(), new ArrayList<>(), new VectorList(dimension));
  }

  int size() {
    return rows.size();
  }

  void add(UnsafeRow row, UnsafeRow key, float[][] vector) {
    rows.add(row);
    keys.add(key);
    vectors.add(vector);
  }

  void addFrom(QueryBatch other, int query) {
    add(other.rows.get(query), other.keys.get(query), other.vectors.get(query));
  }

  long bytes() {
    return vectors.bytes()
        + rows.stream().mapToLong(row -> row.getSizeInBytes() + OVERHEAD_BYTES).sum();
  }
}
