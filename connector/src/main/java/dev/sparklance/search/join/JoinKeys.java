package dev.sparklance.search.join;

import dev.sparklance.error.Refusal;
import dev.sparklance.index.IndexColumns;
import dev.sparklance.scan.TableState;
import dev.sparklance.spark.Scala;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.analysis.TypeCoercion;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * The columns that a row must share with a query. Without any, all have the same empty key.
 *
 * @param columns as the table has them
 * @param types in which the two sides are compared
 */
record JoinKeys(StructType columns, List<DataType> types) implements Serializable {
  static JoinKeys of(TableState table, List<Attribute> queryKeys) {
    StructType columns = new StructType();
    List<DataType> types = new ArrayList<>();
    for (Attribute key : queryKeys) {
      StructField column =
          table.columns().apply(IndexColumns.resolve(table.snapshot(), List.of(key.name())).get(0));
      DataType own = CharVarcharUtils.replaceCharVarcharWithString(column.dataType());
      // A plain string takes the collation of the other side.
      Option<DataType> common =
          own instanceof StringType && key.dataType() instanceof StringType
              ? Option.apply(own.equals(DataTypes.StringType) ? key.dataType() : own)
              : TypeCoercion.findWiderTypeWithoutStringPromotion(
                  Scala.seq(List.of(own, key.dataType())));
      if (common.isEmpty() || !RowOrdering.isOrderable(common.get())) {
        throw Refusal.invalidType(
            table.snapshot().table(),
            "knn_join cannot join on column '%s', which is %s in the table and %s in the queries. Cast the queries' column, or give another."
                .formatted(column.name(), own.sql(), key.dataType().sql()));
      }
      columns = columns.add(column);
      types.add(common.get());
    }
    return new JoinKeys(columns, types);
  }

  /** Takes the key of a row whose key columns start at an ordinal. The result is reused. */
  UnsafeProjection ofRows(int first) {
    return UnsafeProjection.create(
        Scala.seq(
            IntStream.range(0, types.size())
                .mapToObj(
                    i ->
                        cast(
                            new BoundReference(first + i, columns.fields()[i].dataType(), true),
                            types.get(i)))
                .toList()));
  }

  /** A map in which keys are equal as they are for {@code =}, under their collation. */
  <T> Map<UnsafeRow, T> newMap() {
    return new TreeMap<>(RowOrdering.createNaturalAscendingOrdering(Scala.seq(types)));
  }

  static Expression cast(Expression value, DataType type) {
    return value.dataType().equals(type)
        ? value
        : new Cast(
            value, type, Option.apply(SQLConf.get().sessionLocalTimeZone()), EvalMode.ANSI());
  }
}
