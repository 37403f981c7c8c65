package dev.sparklance.scan.vector;

import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ValueVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;

/** Structs, and the variants that are stored as structs. */
public final class StructColumn extends OffHeapColumn {
  private final List<ColumnVector> children;
  private final BitSet nulls;

  public StructColumn(DataType type, List<ColumnVector> children, BitSet nulls) {
    super(type);
    this.children = children;
    this.nulls = nulls;
  }

  static BitSet nullsOf(ValueVector vector) {
    BitSet nulls = new BitSet();
    if (vector.getNullCount() > 0) {
      IntStream.range(0, vector.getValueCount()).filter(vector::isNull).forEach(nulls::set);
    }
    return nulls;
  }

  @Override
  public boolean isNullAt(int row) {
    return nulls.get(row);
  }

  @Override
  public int numNulls() {
    return nulls.cardinality();
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return children.get(ordinal);
  }
}
