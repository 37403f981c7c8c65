package dev.sparklance.aggregate;

import dev.sparklance.aggregate.jvm.JvmAggregation;
import dev.sparklance.engine.scan.Substrait;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.spark.Scala;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * What Lance is asked for, so that Spark can go on from there.
 *
 * @param inJvm the same, for decoded columns
 * @param results the columns that it gives
 * @param partial turns those into the keys and buffers of Spark's own first stage
 */
record GroupQuery(
    Substrait.Plan plan, JvmAggregation inJvm, StructType results, List<Expression> partial)
    implements Serializable {

  /** Nothing, unless Lance can do all of it. */
  static Optional<GroupQuery> of(
      TableSchema schema, List<Expression> keys, List<DeclarativeAggregate> functions) {
    Builder query = new Builder(new Terms(schema));
    return keys.stream().allMatch(query::addKey) && functions.stream().allMatch(query::addBuffers)
        ? Optional.of(query.build())
        : Optional.empty();
  }

  private static final class Builder {
    private final Terms terms;
    private final Map<Substrait.Term, Expression> keys = new LinkedHashMap<>();
    private final Map<Substrait.Measure, Expression> measures = new LinkedHashMap<>();
    private final List<Expression> partial = new ArrayList<>();
    private final List<Attribute> jvmKeys = new ArrayList<>();
    private final List<JvmAggregation.Measure> jvmMeasures = new ArrayList<>();
    private StructType results = new StructType();

    Builder(Terms terms) {
      this.terms = terms;
    }

    boolean addKey(Expression key) {
      return terms
          .comparable(key)
          .map(
              term ->
                  partial.add(
                      keys.computeIfAbsent(
                          term,
                          unused -> {
                            jvmKeys.add((Attribute) key);
                            return result(key.dataType());
                          })))
          .isPresent();
    }

    boolean addBuffers(DeclarativeAggregate function) {
      if (Stream.of(Sum.class, Average.class, Count.class, Min.class, Max.class)
              .noneMatch(known -> known.isInstance(function))
          || function.children().size() != 1) {
        return false;
      }
      Expression argument = function.children().head();
      for (int i = 0; i < function.aggBufferAttributes().size(); i++) {
        Attribute buffer = function.aggBufferAttributes().apply(i);
        // A sum that can turn NULL by overflow has this second buffer.
        boolean emptiness = buffer.name().equals("isEmpty");
        Attribute measured = emptiness ? function.aggBufferAttributes().head() : buffer;
        Optional<Substrait.Measure> measure = measure(measured, argument);
        if (measure.isEmpty()) {
          return false;
        }
        Expression value =
            measures.computeIfAbsent(
                measure.get(),
                unused -> {
                  jvmMeasures.add(
                      new JvmAggregation.Measure(
                          operationOf(measured), argument, measured.dataType()));
                  return result(measured.dataType());
                });
        partial.add(
            emptiness
                ? new IsNull(value)
                : new Coalesce(Scala.seq(List.of(value, function.initialValues().apply(i)))));
      }
      return true;
    }

    private Optional<Substrait.Measure> measure(Attribute buffer, Expression argument) {
      Optional<Substrait.Term> term =
          switch (buffer.name()) {
            case "sum" -> terms.summand(argument, buffer.dataType());
            case "count" ->
                argument instanceof Literal constant && constant.value() != null
                    ? Optional.of(Substrait.literal(1))
                    : terms.value(argument);
            case "min", "max" -> terms.comparable(argument);
            default -> Optional.empty();
          };
      return term.map(each -> new Substrait.Measure(operationOf(buffer), each));
    }

    private static Substrait.Operation operationOf(Attribute buffer) {
      return Substrait.Operation.valueOf(buffer.name().toUpperCase(Locale.ROOT));
    }

    private Expression result(DataType type) {
      results = results.add(Integer.toString(results.size()), type);
      return new BoundReference(results.size() - 1, type, true);
    }

    GroupQuery build() {
      return new GroupQuery(
          Substrait.plan(List.copyOf(keys.keySet()), List.copyOf(measures.keySet())),
          new JvmAggregation(jvmKeys, jvmMeasures),
          results,
          partial);
    }
  }
}
