package dev.sparklance.aggregate;

import dev.sparklance.scan.DriverRead;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.plan.Skipping;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.ReadPath;
import dev.sparklance.spark.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;

/**
 * Both stages of an aggregation, on the driver: Lance does the first, and Spark's expressions the
 * last.
 */
public record SmallAggregation(PartialAggregation first, HashAggregateExec last)
    implements DriverRead {
  @Override
  public Optional<Stream<InternalRow>> rows() {
    return partialGroups().map(this::finish);
  }

  private Optional<List<InternalRow>> partialGroups() {
    List<InternalRow> groups = new ArrayList<>();
    long bytes = 0;
    try (GroupReader reader =
        new GroupReader(
            first,
            Split.of(new Skipping(first.spec).fragments()),
            GroupReader.Metrics.unreported())) {
      while (reader.hasNext()) {
        UnsafeRow group = reader.next().copy();
        groups.add(group);
        bytes += group.getSizeInBytes() + CostModel.HASH_ENTRY_BYTES;
        if (bytes > CostModel.MOST_LOOKUP_BYTES) {
          return Optional.empty();
        }
      }
    }
    ReadPath.DRIVER_AGGREGATE.log(first.spec.snapshot());
    return Optional.of(groups);
  }

  private Stream<InternalRow> finish(List<InternalRow> partial) {
    List<Attribute> keys =
        Scala.list(last.groupingExpressions()).stream().map(NamedExpression::toAttribute).toList();
    List<DeclarativeAggregate> functions =
        Scala.list(last.aggregateExpressions()).stream()
            .map(each -> (DeclarativeAggregate) each.aggregateFunction())
            .toList();
    List<Attribute> buffers = new ArrayList<>(keys);
    List<Expression> values = new ArrayList<>(keys);
    for (DeclarativeAggregate function : functions) {
      buffers.addAll(Scala.list(function.aggBufferAttributes()));
      values.add(function.evaluateExpression());
    }
    UnsafeProjection evaluate = UnsafeProjection.create(Scala.seq(values), Scala.seq(buffers));
    UnsafeProjection result =
        UnsafeProjection.create(
            Scala.seq(
                Scala.list(last.resultExpressions()).stream().map(Expression.class::cast).toList()),
            Scala.seq(ListUtils.union(keys, Scala.list(last.aggregateAttributes()))));
    return RowAggregator.of(
            Scala.list(last.child().output()),
            List.copyOf(keys),
            functions,
            DeclarativeAggregate::mergeExpressions)
        .compile()
        .apply(partial.iterator())
        .map(group -> result.apply(evaluate.apply(group)).copy());
  }
}
