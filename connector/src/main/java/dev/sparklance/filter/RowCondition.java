package dev.sparklance.filter;

import static org.apache.spark.sql.functions.call_function;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;

import dev.sparklance.spark.RowExpressions;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.catalyst.optimizer.ReplaceExpressions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.connector.expressions.Cast;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Extract;
import org.apache.spark.sql.connector.expressions.GeneralScalarExpression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Turns the predicates that Spark hands a connector back into something that Spark can evaluate.
 */
public final class RowCondition implements Serializable {
  private static final long serialVersionUID = 1;

  /** Operations whose SQL function has the same name, and takes the same arguments. */
  private static final Set<String> SAME_NAME =
      Set.of(
          "AND",
          "OR",
          "NOT",
          "IN",
          "=",
          "<=>",
          "<",
          "<=",
          ">",
          ">=",
          "+",
          "-",
          "*",
          "/",
          "%",
          "&",
          "|",
          "^",
          "~",
          "ABS",
          "CEIL",
          "FLOOR",
          "ROUND",
          "COALESCE",
          "GREATEST",
          "LEAST",
          "CONTAINS",
          "UPPER",
          "LOWER",
          "SUBSTRING",
          "CONCAT",
          "CHAR_LENGTH",
          "BIT_LENGTH",
          "LPAD",
          "RPAD",
          "MD5",
          "SHA1",
          "CRC32",
          "DATE_ADD",
          "DATE_DIFF",
          "YEAR",
          "QUARTER",
          "MONTH",
          "DAY",
          "HOUR",
          "MINUTE");

  private static final Map<String, String> OTHER_NAME =
      Map.of(
          "IS_NULL",
          "isnull",
          "IS_NOT_NULL",
          "isnotnull",
          "STARTS_WITH",
          "startswith",
          "ENDS_WITH",
          "endswith");

  private final org.apache.spark.sql.catalyst.expressions.Expression bound;

  private RowCondition(org.apache.spark.sql.catalyst.expressions.Expression bound) {
    this.bound = bound;
  }

  public static boolean canEvaluate(Predicate predicate) {
    return column(predicate).isPresent();
  }

  /** The top-level columns of a schema that predicates mention. */
  public static StructType columnsOf(List<Predicate> predicates, StructType schema) {
    Set<String> names =
        predicates.stream()
            .flatMap(predicate -> Arrays.stream(predicate.references()))
            .map(reference -> reference.fieldNames()[0])
            .collect(Collectors.toSet());
    return columnsNamed(names, schema);
  }

  public static StructType columnsNamed(Set<String> names, StructType schema) {
    return new StructType(
        Arrays.stream(schema.fields())
            .filter(field -> names.contains(field.name()))
            .toArray(StructField[]::new));
  }

  /** All of these predicates, which {@link #canEvaluate} accepts, on rows of this schema. */
  public static RowCondition of(List<Predicate> predicates, StructType schema) {
    Column all =
        predicates.stream()
            .map(predicate -> column(predicate).orElseThrow())
            .reduce(lit(true), Column::and);
    LogicalPlan analyzed =
        SparkSession.active()
            .createDataFrame(List.<Row>of(), schema)
            .select(all)
            .queryExecution()
            .analyzed();
    Project project = (Project) ReplaceExpressions.apply(analyzed);
    return new RowCondition(
        BindReferences.bindReference(
            ((Alias) project.projectList().head()).child(),
            package$.MODULE$.AttributeSeq(project.child().output()),
            false));
  }

  /** A condition of Catalyst's, on rows of this schema, in which it finds its columns by name. */
  public static RowCondition of(
      org.apache.spark.sql.catalyst.expressions.Expression condition, StructType schema) {
    return new RowCondition(RowExpressions.bind(condition, schema));
  }

  public RowCondition and(RowCondition other) {
    return new RowCondition(new And(bound, other.bound));
  }

  /** Holds where this is false. */
  public RowCondition isFalse() {
    return new RowCondition(new Not(bound));
  }

  /** Holds where this is false or NULL. */
  public RowCondition isNotTrue() {
    return new RowCondition(
        new Not(
            new EqualNullSafe(
                bound, org.apache.spark.sql.catalyst.expressions.Literal.TrueLiteral())));
  }

  /** Tests one row without generating code, which would take longer for a few. */
  public boolean holdsFor(InternalRow row) {
    return Boolean.TRUE.equals(bound.eval(row));
  }

  /** A test for one thread. */
  public java.util.function.Predicate<InternalRow> compile() {
    return org.apache.spark.sql.catalyst.expressions.Predicate.create(bound)::eval;
  }

  private static Optional<Column> column(Expression expression) {
    if (expression instanceof Literal<?> literal) {
      return Optional.of(
          ExpressionUtils.column(
              new org.apache.spark.sql.catalyst.expressions.Literal(
                  literal.value(), literal.dataType())));
    } else if (expression instanceof NamedReference reference) {
      return Optional.of(
          col(
              Arrays.stream(reference.fieldNames())
                  .map(QuotingUtils::quoteIdentifier)
                  .collect(Collectors.joining("."))));
    } else if (expression instanceof Cast cast) {
      return column(cast.expression()).map(operand -> operand.cast(cast.dataType()));
    } else if (expression instanceof Extract extract) {
      return call(extract.field(), extract.source());
    } else if (expression instanceof GeneralScalarExpression scalar) {
      return call(scalar.name(), scalar.children());
    }
    return Optional.empty();
  }

  private static Optional<Column> call(String name, Expression... operands) {
    Column[] arguments =
        Arrays.stream(operands).flatMap(operand -> column(operand).stream()).toArray(Column[]::new);
    if (arguments.length < operands.length) {
      return Optional.empty();
    }
    return switch (name) {
      case "ALWAYS_TRUE", "ALWAYS_FALSE" -> Optional.of(lit(name.equals("ALWAYS_TRUE")));
      case "BOOLEAN_EXPRESSION" -> Optional.of(arguments[0]);
      case "<>" -> Optional.of(not(arguments[0].equalTo(arguments[1])));
      default ->
          name.equals("-") && arguments.length == 1
              ? Optional.of(call_function("negative", arguments))
              : Optional.ofNullable(SAME_NAME.contains(name) ? name : OTHER_NAME.get(name))
                  .map(
                      function -> call_function(QuotingUtils.quoteIdentifier(function), arguments));
    };
  }
}
