package dev.sparklance.catalog.function;

import dev.sparklance.catalog.procedure.TableLookup;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.TableState;
import dev.sparklance.spark.InnerQuery;
import dev.sparklance.spark.Scala;
import dev.sparklance.stream.ChangesTable;
import dev.sparklance.stream.VersionBound;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DatetimeType;
import scala.Function1;
import scala.Option;
import scala.Tuple3;
import scala.collection.immutable.Seq;

/** The table function {@code lance_changes}. */
public final class ChangesFunction {
  private static final String NAME = "lance_changes";
  public static final Signature SIGNATURE =
      new Signature(
          NAME,
          "Lists the rows that a range of versions inserted and deleted.",
          List.of("table", "from_version"),
          List.of("to_version"),
          List.of(Settings.KEY.key()),
          "the table's columns, `_commit_version`, `_change_type` and `_commit_timestamp`");

  private static final List<String> PARAMETERS = SIGNATURE.positional();

  private ChangesFunction() {}

  public static void register(SparkSessionExtensions extensions) {
    Function1<Seq<Expression>, LogicalPlan> builder = given -> plan(bind(Scala.list(given)));
    extensions.injectTableFunction(
        new Tuple3<>(new FunctionIdentifier(NAME), SIGNATURE.info(ChangesFunction.class), builder));
  }

  private static LogicalPlan plan(Map<String, Expression> arguments) {
    Expression name = arguments.get("table");
    Expression from = arguments.get("from_version");
    if (name == null || from == null) {
      throw refusal("needs a table and a first version");
    }
    Expression key = arguments.get(Settings.KEY.key());
    TableState table =
        TableLookup.find(text(name))
            .state(key == null ? Map.of() : Map.of(Settings.KEY.key(), text(key)));
    Snapshot latest = table.snapshot();
    return InnerQuery.relation(
        ChangesTable.between(
            latest,
            bound(latest, from),
            Optional.ofNullable(arguments.get("to_version")).map(to -> bound(latest, to)),
            table.options()));
  }

  private static VersionBound bound(Snapshot latest, Expression given) {
    return given.dataType() instanceof DatetimeType
        ? new VersionBound.Time(
            DateTimeUtils.microsToInstant((Long) cast(given, DataTypes.TimestampType)))
        : VersionBound.ofText(latest, text(given));
  }

  private static String text(Expression constant) {
    return cast(constant, DataTypes.StringType).toString();
  }

  private static Object cast(Expression constant, DataType type) {
    return new Cast(
            constant, type, Option.apply(SQLConf.get().sessionLocalTimeZone()), EvalMode.ANSI())
        .eval(InternalRow.empty());
  }

  private static Map<String, Expression> bind(List<Expression> given) {
    if (given.size() > PARAMETERS.size() + 1) {
      throw refusal("is given %d arguments".formatted(given.size()));
    }
    Map<String, Expression> arguments = new HashMap<>();
    for (int i = 0; i < given.size(); i++) {
      String name = i < PARAMETERS.size() ? PARAMETERS.get(i) : Settings.KEY.key();
      Expression expression = given.get(i);
      if (expression instanceof NamedArgumentExpression named) {
        name = named.key().toLowerCase(Locale.ROOT);
        expression = named.value();
      }
      if (!PARAMETERS.contains(name) && !SIGNATURE.named().contains(name)) {
        throw refusal("has no argument '%s'".formatted(name));
      }
      Object value = expression.foldable() ? expression.eval(InternalRow.empty()) : null;
      if (value == null) {
        throw refusal("needs a constant that is not NULL for '%s'".formatted(name));
      }
      if (arguments.put(name, new Literal(value, expression.dataType())) != null) {
        throw refusal("is given '%s' twice".formatted(name));
      }
    }
    return arguments;
  }

  private static Refusal refusal(String why) {
    return Refusal.invalidArgument(
        "%s %s. Write %s(%s).".formatted(NAME, why, NAME, String.join(", ", PARAMETERS)));
  }
}
