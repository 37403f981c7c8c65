package dev.sparklance.write.rule;

import dev.sparklance.error.Refusal;
import dev.sparklance.scan.LoadedTable;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import scala.runtime.BoxedUnit;

/**
 * Refuses a DataFrame that lacks one of a Lance table's columns, which Spark would fill with NULLs
 * as it rightly does for an INSERT that names its columns. The DataFrame's schema is noted before
 * Spark fills it, and checked once the table is known.
 */
public final class MissingColumns extends Rule<LogicalPlan> {
  private static final TreeNodeTag<StructType> GIVEN = new TreeNodeTag<>("lance.givenColumns");

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof V2WriteCommand write
        && write.isByName()
        && write.query().resolved()
        && plan.getTagValue(GIVEN).isEmpty()) {
      plan.setTagValue(GIVEN, write.query().schema());
    }
    return plan;
  }

  public static BoxedUnit check(LogicalPlan plan) {
    if (plan instanceof V2WriteCommand write
        && plan.getTagValue(GIVEN).isDefined()
        && write.table() instanceof DataSourceV2Relation relation
        && relation.table() instanceof LoadedTable table
        && !relation.skipSchemaResolution()) {
      missing(
              "",
              CatalogV2Util.v2ColumnsToStructType(table.columns()),
              plan.getTagValue(GIVEN).get())
          .findFirst()
          .ifPresent(
              column -> {
                throw Refusal.schemaMismatch(
                    table.snapshot().table(),
                    "the DataFrame is missing column '%s'. Add it, with lit(null) if it has no values."
                        .formatted(column));
              });
    }
    return BoxedUnit.UNIT;
  }

  private static Stream<String> missing(String prefix, DataType stored, DataType given) {
    if (stored instanceof ArrayType array && given instanceof ArrayType other) {
      return missing(prefix + "element.", array.elementType(), other.elementType());
    }
    if (stored instanceof MapType map && given instanceof MapType other) {
      return missing(prefix + "value.", map.valueType(), other.valueType());
    }
    if (!(stored instanceof StructType struct) || !(given instanceof StructType other)) {
      return Stream.empty();
    }
    Map<String, DataType> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Arrays.stream(other.fields()).forEach(field -> types.put(field.name(), field.dataType()));
    return Arrays.stream(struct.fields())
        .flatMap(
            field -> {
              DataType type = types.get(field.name());
              if (type != null) {
                return missing(prefix + field.name() + ".", field.dataType(), type);
              }
              return field.getCurrentDefaultValue().isDefined()
                  ? Stream.empty()
                  : Stream.of(prefix + field.name());
            });
  }
}
