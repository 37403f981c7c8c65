package dev.sparklance.partition.rule;

import dev.sparklance.spark.Scala;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.exchange.Exchange;

/**
 * Gives a scan back its link to the logical plan. When Spark 4.0 and 4.1 join by partition, they
 * copy every scan below that join without its link, and adaptive execution then fails on an
 * exchange that has nothing but such a scan below it.
 */
public final class RelinkScans extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan plan) {
    relink(plan, Optional.empty());
    return plan;
  }

  /** {@code above} is the link of the nearest step above that has one. */
  private static void relink(SparkPlan step, Optional<LogicalPlan> above) {
    Optional<LogicalPlan> link =
        step.logicalLink().isDefined() ? Optional.of(step.logicalLink().get()) : above;
    if (step instanceof Exchange exchange
        && exchange.child() instanceof BatchScanExec scan
        && scan.logicalLink().isEmpty()) {
      link.flatMap(plan -> find(scan, plan)).ifPresent(scan::setLogicalLink);
    }
    Scala.list(step.children()).forEach(child -> relink(child, link));
  }

  /** The highest step that a scan does all the work of. */
  private static Optional<LogicalPlan> find(BatchScanExec scan, LogicalPlan plan) {
    LogicalPlan leaf = plan;
    while (leaf instanceof Project || leaf instanceof Filter) {
      leaf = leaf.children().head();
    }
    return leaf instanceof DataSourceV2ScanRelation read
            && read.scan().equals(scan.scan())
            && read.output().equals(scan.output())
        ? Optional.of(plan)
        : Scala.list(leaf.children()).stream()
            .flatMap(child -> find(scan, child).stream())
            .findFirst();
  }
}
