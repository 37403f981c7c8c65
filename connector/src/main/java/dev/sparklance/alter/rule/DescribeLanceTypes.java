package dev.sparklance.alter.rule;

import dev.sparklance.scan.LoadedTable;
import dev.sparklance.schema.Declarations;
import dev.sparklance.spark.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.plans.logical.DescribeRelation;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;

/** Ends DESCRIBE with the Lance types that Spark's own do not imply. */
public final class DescribeLanceTypes extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof DescribeRelation describe
        && describe.relation() instanceof ResolvedTable resolved
        && resolved.table() instanceof LoadedTable table)) {
      return plan;
    }
    Map<String, String> types =
        Declarations.byColumn(CatalogV2Util.v2ColumnsToStructType(table.columns()));
    if (types.isEmpty()) {
      return plan;
    }
    List<Row> rows =
        new ArrayList<>(
            List.of(RowFactory.create("", "", ""), RowFactory.create("# Lance Types", "", "")));
    types.forEach((column, type) -> rows.add(RowFactory.create(column, type, "")));
    LogicalPlan section =
        LocalRelation.fromExternalRows(
            Scala.seq(Scala.list(DataTypeUtils.toAttributes(plan.schema()))), Scala.seq(rows));
    return new Union(Scala.seq(List.of(plan, section)), false, false);
  }
}
