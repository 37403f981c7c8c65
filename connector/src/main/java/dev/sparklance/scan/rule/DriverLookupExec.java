package dev.sparklance.scan.rule;

import dev.sparklance.scan.DriverRead;
import dev.sparklance.scan.KnownRows;
import dev.sparklance.scan.LanceScan;
import dev.sparklance.spark.Scala;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NonSQLExpression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * Collects a lookup's rows on the driver, with no job. If they turn out to be many, or are wanted
 * as an RDD, its child runs as usual.
 */
public final class DriverLookupExec extends SparkPlan {
  private static final long serialVersionUID = 1;

  private final SparkPlan child;

  public DriverLookupExec(SparkPlan child) {
    this.child = child;
  }

  /** Whether a plan is a small lookup, under steps that give the same on the driver. */
  static boolean canRun(SparkPlan plan) {
    if (plan instanceof BatchScanExec scan) {
      return scan.runtimeFilters().isEmpty() && lookup(scan).isPresent();
    }
    if (plan instanceof LocalTableScanExec) {
      return plan.logicalLink().exists(DriverLookupExec::isOfKnownRows);
    }
    return (plan instanceof ProjectExec
            || plan instanceof FilterExec
            || plan instanceof ColumnarToRowExec)
        && Scala.list(plan.expressions()).stream().allMatch(DriverLookupExec::isPlain)
        && canRun(plan.children().head());
  }

  @Override
  public InternalRow[] executeCollect() {
    return rows(child)
        .map(rows -> rows.toArray(InternalRow[]::new))
        .orElseGet(child::executeCollect);
  }

  @Override
  public InternalRow[] executeTake(int count) {
    return rows(child)
        .map(rows -> rows.limit(count).toArray(InternalRow[]::new))
        .orElseGet(() -> child.executeTake(count));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return child.execute();
  }

  private static Optional<Stream<InternalRow>> rows(SparkPlan plan) {
    if (plan instanceof BatchScanExec scan) {
      return lookup(scan).flatMap(DriverRead::rows).map(List::stream);
    }
    if (plan instanceof LocalTableScanExec known) {
      return Optional.of(Arrays.stream(known.executeCollect()));
    }
    if (plan instanceof FilterExec filter) {
      return rows(filter.child())
          .map(
              rows ->
                  rows.filter(Predicate.create(filter.condition(), filter.child().output())::eval));
    }
    if (plan instanceof ProjectExec project) {
      return rows(project.child())
          .map(
              rows -> {
                UnsafeProjection values =
                    UnsafeProjection.create(project.expressions(), project.child().output());
                return rows.map(row -> values.apply(row).copy());
              });
    }
    boolean passesRowsOn =
        plan instanceof WholeStageCodegenExec
            || plan instanceof InputAdapter
            || plan instanceof ColumnarToRowExec;
    return passesRowsOn ? rows(plan.children().head()) : Optional.empty();
  }

  private static Optional<DriverRead> lookup(BatchScanExec scan) {
    return scan.scan() instanceof LanceScan lance ? lance.onDriver() : Optional.empty();
  }

  private static boolean isOfKnownRows(LogicalPlan plan) {
    return plan.exists(
        node -> node instanceof DataSourceV2ScanRelation read && read.scan() instanceof KnownRows);
  }

  private static boolean isPlain(Expression expression) {
    return expression.deterministic()
        && !expression.exists(
            part ->
                part instanceof PlanExpression
                    || part instanceof UserDefinedExpression
                    || part instanceof NonSQLExpression);
  }

  @Override
  public Seq<Attribute> output() {
    return child.output();
  }

  @Override
  public Seq<SparkPlan> children() {
    return Scala.seq(List.of(child));
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return new DriverLookupExec(children.head());
  }

  @Override
  public int productArity() {
    return 1;
  }

  @Override
  public Object productElement(int index) {
    return child;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof DriverLookupExec;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DriverLookupExec lookup && child.equals(lookup.child);
  }

  @Override
  public int hashCode() {
    return child.hashCode();
  }
}
