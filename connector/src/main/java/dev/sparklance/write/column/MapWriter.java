package dev.sparklance.write.column;

import dev.sparklance.schema.Fields;
import java.util.BitSet;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;

/** Maps, as lists of entries. */
final class MapWriter extends ColumnWriter {
  private final OffsetWriter offsets;
  private final DataType keyType;
  private final ColumnWriter keys;
  private final ColumnWriter values;
  private final long entryWidth;

  MapWriter(Target target) {
    super(target);
    MapType source = (MapType) target.source();
    List<Field> entry = Fields.item(target.field()).getChildren();
    offsets = new OffsetWriter(target);
    keyType = source.keyType();
    keys = ColumnWriters.of(target.child(entry.get(0), keyType, "key"));
    values = ColumnWriters.of(target.child(entry.get(1), source.valueType(), "value"));
    entryWidth = ColumnWriters.leastWidth(Fields.item(target.field()));
  }

  @Override
  void writeValue(SpecializedGetters row, int ordinal) {
    MapData map = row.getMap(ordinal);
    keys.writeAll(map.keyArray());
    values.writeAll(map.valueArray());
    refuseRepeatedKey(map.keyArray());
    offsets.end(keys.count());
    target.batch().variableBytes += entryWidth * map.numElements();
  }

  /** Spark's functions never repeat a key, but a map read from a file may. */
  private void refuseRepeatedKey(ArrayData keyArray) {
    if (keyArray.numElements() < 2 || !(keyType instanceof AtomicType)) {
      return;
    }
    Set<Object> seen = new HashSet<>();
    for (int i = 0; i < keyArray.numElements(); i++) {
      Object value = keyArray.get(i, keyType);
      Object key = value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value;
      if (!seen.add(key)) {
        throw target.refusal("a map with the duplicate key " + key, "keep one entry for each key");
      }
    }
  }

  @Override
  void writeFiller() {
    offsets.end(keys.count());
  }

  @Override
  void drainValues() {
    offsets.drain();
    target.batch().addNode(keys.count(), 0);
    target.batch().add(new BitSet(), 0);
    keys.drain();
    values.drain();
  }
}
