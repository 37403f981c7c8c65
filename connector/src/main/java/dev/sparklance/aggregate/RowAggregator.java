package dev.sparklance.aggregate;

import dev.sparklance.spark.Scala;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.package$;
import scala.collection.immutable.Seq;

/**
 * Aggregates with Spark's own expressions: the rows that Lance did not, or the groups that it gave.
 *
 * @param updates bound to a row of the buffers, followed by the columns that were read
 */
record RowAggregator(List<Expression> keys, List<Expression> initial, List<Expression> updates)
    implements Serializable {

  /** {@code step} updates or merges a function's buffers. */
  static RowAggregator of(
      List<Attribute> columns,
      List<Expression> keys,
      List<DeclarativeAggregate> functions,
      Function<DeclarativeAggregate, Seq<Expression>> step) {
    List<Attribute> inputs = new ArrayList<>();
    List<Expression> initial = new ArrayList<>();
    List<Expression> updates = new ArrayList<>();
    for (DeclarativeAggregate function : functions) {
      inputs.addAll(Scala.list(function.aggBufferAttributes()));
      initial.addAll(Scala.list(function.initialValues()));
      updates.addAll(Scala.list(step.apply(function)));
    }
    inputs.addAll(columns);
    return new RowAggregator(bind(keys, columns), initial, bind(updates, inputs));
  }

  /** For one thread: gives the groups of some rows, as keys followed by buffers. */
  Function<Iterator<InternalRow>, Stream<InternalRow>> compile() {
    UnsafeProjection keyOf = UnsafeProjection.create(Scala.seq(keys));
    MutableProjection update = MutableProjection.create(Scala.seq(updates));
    // As in Spark, a decimal that overflows such a row turns NULL.
    UnsafeRow start = UnsafeProjection.create(Scala.seq(initial)).apply(InternalRow.empty());
    JoinedRow joined = new JoinedRow();
    return rows -> {
      Map<UnsafeRow, InternalRow> groups = new HashMap<>();
      if (keys.isEmpty()) {
        groups.put(keyOf.apply(InternalRow.empty()).copy(), start.copy());
      }
      while (rows.hasNext()) {
        InternalRow row = rows.next();
        UnsafeRow key = keyOf.apply(row);
        InternalRow buffers = groups.get(key);
        if (buffers == null) {
          buffers = start.copy();
          groups.put(key.copy(), buffers);
        }
        update.target(buffers).apply(joined.apply(buffers, row));
      }
      return groups.entrySet().stream()
          .map(group -> new JoinedRow(group.getKey(), group.getValue()));
    };
  }

  private static List<Expression> bind(List<Expression> expressions, List<Attribute> inputs) {
    var schema = package$.MODULE$.AttributeSeq(Scala.seq(inputs));
    return expressions.stream()
        .map(expression -> BindReferences.bindReference(expression, schema, false))
        .toList();
  }
}
