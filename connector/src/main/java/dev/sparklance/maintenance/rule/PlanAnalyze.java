package dev.sparklance.maintenance.rule;

import dev.sparklance.maintenance.StatisticsBackfill;
import dev.sparklance.scan.LoadedTable;
import dev.sparklance.scan.TableState;
import dev.sparklance.schema.BoundedColumns;
import dev.sparklance.spark.Scala;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.plans.logical.AnalyzeColumn;
import org.apache.spark.sql.catalyst.plans.logical.AnalyzeTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import scala.collection.immutable.Seq;

/** Runs ANALYZE TABLE on a Lance table, which Spark refuses for all tables of its connector API. */
public final class PlanAnalyze extends SparkStrategy {

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    if (!(plan instanceof AnalyzeTable || plan instanceof AnalyzeColumn)
        || !(plan.children().head() instanceof ResolvedTable resolved
            && resolved.table() instanceof LoadedTable table)) {
      return Scala.seq(List.of());
    }
    Runnable work;
    if (plan instanceof AnalyzeTable analyze && analyze.noScan()) {
      // The manifest has the sizes that NOSCAN asks for.
      work = () -> {};
    } else {
      work =
          () -> {
            TableState state = table.writableState(Map.of());
            StatisticsBackfill.run(
                state, plan instanceof AnalyzeColumn analyze ? columns(analyze, state) : List.of());
          };
    }
    return Scala.seq(
        List.of(new AnalyzeLanceTableExec(new AnalyzeLanceTableExec.Work(table.name(), work))));
  }

  private static List<List<String>> columns(AnalyzeColumn analyze, TableState table) {
    return analyze.allColumns()
        ? BoundedColumns.of(table.snapshot().schema()).toList()
        : Scala.list(analyze.columnNames().get()).stream().map(List::of).toList();
  }
}
