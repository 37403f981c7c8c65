package dev.sparklance;

import dev.sparklance.alter.WiderTypes;
import dev.sparklance.error.Refusal;
import dev.sparklance.spark.InnerQuery;
import dev.sparklance.spark.Trees;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedDataSource;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * Makes {@code read.schema(...)} select a table's columns, and check their types. Spark would
 * refuse it for a batch, and ignore it for a stream.
 */
final class ApplyUserSchema extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan.analyzed()) {
      return plan;
    }
    if (!(plan instanceof UnresolvedDataSource source)
        || source.userSpecifiedSchema().isEmpty()
        || !StagingCatalog.isLance(Map.of(TableCatalog.PROP_PROVIDER, source.format()))) {
      return plan.mapChildren(this::apply);
    }
    // As for a file source, the columns may hold NULL whatever the schema says.
    StructType wanted =
        CharVarcharUtils.replaceCharVarcharWithStringInSchema(source.userSpecifiedSchema().get())
            .asNullable();
    Dataset<Row> rows =
        InnerQuery.frame(Trees.replacing(source, source.userSpecifiedSchema(), Option.empty()));
    String path =
        source.paths().headOption().orElse(() -> source.options().get("path")).getOrElse(() -> "");
    check(() -> path, "", wanted, rows.schema());
    return rows.to(wanted).queryExecution().analyzed();
  }

  private static void check(
      Refusal.Subject table, String column, DataType wanted, DataType stored) {
    if (wanted instanceof StructType part && stored instanceof StructType whole) {
      for (StructField field : part.fields()) {
        String inner = column.isEmpty() ? field.name() : column + "." + field.name();
        StructField match =
            Arrays.stream(whole.fields())
                .filter(each -> (Boolean) SQLConf.get().resolver().apply(each.name(), field.name()))
                .findFirst()
                .orElseThrow(
                    () ->
                        Refusal.columnNotFound(
                            table,
                            "the given schema has the column '%s', which the table lacks. Give some of %s."
                                .formatted(inner, List.of(whole.fieldNames()))));
        check(table, inner, field.dataType(), match.dataType());
      }
    } else if (wanted instanceof ArrayType array && stored instanceof ArrayType other) {
      check(table, column + ".element", array.elementType(), other.elementType());
    } else if (wanted instanceof MapType map && stored instanceof MapType other) {
      check(table, column + ".key", map.keyType(), other.keyType());
      check(table, column + ".value", map.valueType(), other.valueType());
    } else if (!WiderTypes.holdsAll(wanted, stored)) {
      throw Refusal.schemaMismatch(
          table,
          "column '%s' is %s, and the given schema has %s. Give its own type or a wider one, and cast it afterwards."
              .formatted(column, stored.sql(), wanted.sql()));
    }
  }
}
