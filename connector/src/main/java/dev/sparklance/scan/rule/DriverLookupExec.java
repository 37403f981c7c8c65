package dev.sparklance.scan.rule;

import dev.sparklance.scan.DriverRead;
import dev.sparklance.spark.Scala;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * Collects a small query's rows on the driver, with no job. If they turn out to be many, or are
 * wanted as an RDD, its child runs as usual.
 */
public final class DriverLookupExec extends SparkPlan {
  private static final long serialVersionUID = 1;

  private final SparkPlan child;

  private final transient DriverRead read;

  /** {@code read} gives the rows of {@code child}. */
  public DriverLookupExec(SparkPlan child, DriverRead read) {
    this.child = child;
    this.read = read;
  }

  @Override
  public InternalRow[] executeCollect() {
    return read.rows()
        .map(rows -> rows.toArray(InternalRow[]::new))
        .orElseGet(child::executeCollect);
  }

  @Override
  public InternalRow[] executeTake(int count) {
    return read.rows()
        .map(rows -> rows.limit(count).toArray(InternalRow[]::new))
        .orElseGet(() -> child.executeTake(count));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return child.execute();
  }

  @Override
  public Seq<Object> otherCopyArgs() {
    return Scala.seq(List.of(read));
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
    return new DriverLookupExec(children.head(), read);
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
