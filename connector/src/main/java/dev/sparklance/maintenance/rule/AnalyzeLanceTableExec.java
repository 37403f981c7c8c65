package dev.sparklance.maintenance.rule;

import dev.sparklance.spark.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.V2CommandExec;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** ANALYZE TABLE, as a node of a physical plan. */
public final class AnalyzeLanceTableExec extends V2CommandExec {

  private static final long serialVersionUID = 1;

  /** What the plan shows, and what it runs. */
  public record Work(String table, Runnable analysis) {

    @Override
    public String toString() {
      return table;
    }
  }

  private final transient Work work;

  public AnalyzeLanceTableExec(Work work) {
    this.work = work;
  }

  @Override
  public Seq<InternalRow> run() {
    work.analysis().run();
    return Scala.seq(List.of());
  }

  @Override
  public Seq<Attribute> output() {
    return Scala.seq(List.of());
  }

  @Override
  public Seq<SparkPlan> children() {
    return Scala.seq(List.of());
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return this;
  }

  @Override
  public int productArity() {
    return 1;
  }

  @Override
  public Object productElement(int index) {
    return work;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof AnalyzeLanceTableExec;
  }
}
