package dev.sparklance.search.join;

import dev.sparklance.search.VectorSearch;
import dev.sparklance.search.Wanted;
import dev.sparklance.spark.Scala;
import java.io.Serializable;
import java.util.List;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** Joins each row of its child with its nearest rows of a Lance table. */
public final class KnnJoinExec extends SparkPlan {
  private static final long serialVersionUID = 1;
  private static final int MOST_BATCH_QUERIES = 1024;
  private static final int MOST_BATCH_HITS = 1 << 17;

  private record Counts(SQLMetric rows, SQLMetric pairs) implements Serializable {}

  private final Neighbours call;

  /** A query's vector, and then its keys. */
  private final Seq<Expression> query;

  private final Seq<Attribute> kept;
  private final Seq<Attribute> found;
  private final SparkPlan child;
  private final Counts counts;

  /** Spark copies a node through this constructor. */
  public KnnJoinExec(
      Neighbours call,
      Seq<Expression> query,
      Seq<Attribute> kept,
      Seq<Attribute> found,
      SparkPlan child,
      Serializable counts) {
    this.call = call;
    this.query = query;
    this.kept = kept;
    this.found = found;
    this.child = child;
    this.counts = (Counts) counts;
  }

  static SparkPlan of(
      Neighbours call,
      Seq<Expression> query,
      Seq<Attribute> kept,
      Seq<Attribute> found,
      SparkPlan child) {
    SparkContext context = SparkSession.active().sparkContext();
    return new KnnJoinExec(
        call,
        query,
        kept,
        found,
        child,
        new Counts(
            SQLMetrics.createMetric(context, "number of output rows"),
            SQLMetrics.createMetric(context, "pairs compared in blocks")));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    Neighbours.Planned planned = call.planned();
    Wanted wanted =
        Wanted.of(planned.table().options()).within(planned.table().snapshot().countRows());
    List<Expression> operands = Scala.list(query);
    Queries queries =
        Queries.store(
            child.execute(),
            new QueryBatcher(
                planned.search(),
                Scala.list(child.output()),
                Scala.list(kept),
                operands.get(0),
                List.copyOf(operands.subList(1, operands.size())),
                wanted.hasCount()
                    ? Math.max(1, Math.min(MOST_BATCH_QUERIES, MOST_BATCH_HITS / wanted.k()))
                    : MOST_BATCH_QUERIES));
    VectorSearch search =
        planned.filter().query().isEmpty()
            ? planned.search()
            : VectorSearch.of(planned.table(), planned.filter().run());
    JoinedRows output =
        JoinedRows.of(
            planned.stored(),
            Scala.list(kept).stream().map(Attribute::dataType).toList(),
            counts.rows());
    return new JoinJobs(search, call.keys(), wanted, output, counts.pairs()).run(queries).rdd();
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return new scala.collection.immutable.Map.Map2<>(
        "numOutputRows", counts.rows(), "pairs", counts.pairs());
  }

  @Override
  public Seq<Attribute> output() {
    return Scala.seq(ListUtils.union(Scala.list(kept), Scala.list(found)));
  }

  @Override
  public AttributeSet producedAttributes() {
    return AttributeSet.apply(Scala.<Expression>seq(Scala.list(found)));
  }

  @Override
  public Seq<SparkPlan> children() {
    return Scala.seq(List.of(child));
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return new KnnJoinExec(call, query, kept, found, children.head(), counts);
  }

  @Override
  public Seq<Object> otherCopyArgs() {
    return Scala.seq(List.of(counts));
  }

  @Override
  public int productArity() {
    return parts().size();
  }

  @Override
  public Object productElement(int index) {
    return parts().get(index);
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof KnnJoinExec;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KnnJoinExec join && parts().equals(join.parts());
  }

  @Override
  public int hashCode() {
    return parts().hashCode();
  }

  private List<Object> parts() {
    return List.of(call, query, kept, found, child);
  }
}
