package dev.sparklance.catalog.function;

import dev.sparklance.catalog.procedure.TableLookup;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.History;
import dev.sparklance.error.Refusal;
import dev.sparklance.scan.TableState;
import dev.sparklance.spark.Scala;
import dev.sparklance.stream.ChangesTable;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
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
          List.of(),
          "the table's columns, `_commit_version` and `_change_type`");
  private static final List<String> PARAMETERS = SIGNATURE.positional();

  private ChangesFunction() {}

  public static void register(SparkSessionExtensions extensions) {
    Function1<Seq<Expression>, LogicalPlan> builder = given -> plan(bind(Scala.list(given)));
    extensions.injectTableFunction(
        new Tuple3<>(new FunctionIdentifier(NAME), SIGNATURE.info(ChangesFunction.class), builder));
  }

  private static LogicalPlan plan(Map<String, String> arguments) {
    String name = arguments.get("table");
    String from = arguments.get("from_version");
    String to = arguments.get("to_version");
    if (name == null || from == null) {
      throw refusal("needs a table and a first version");
    }
    TableState table = TableLookup.find(name).state(Map.of());
    Snapshot latest = table.snapshot();
    Table changes =
        new ChangesTable(
            History.resolve(latest, from),
            to == null ? latest : History.resolve(latest, to),
            table.options());
    return DataSourceV2Relation.create(changes, Option.empty(), Option.empty());
  }

  private static Map<String, String> bind(List<Expression> given) {
    if (given.size() > PARAMETERS.size()) {
      throw refusal("is given %d arguments".formatted(given.size()));
    }
    Map<String, String> arguments = new HashMap<>();
    for (int i = 0; i < given.size(); i++) {
      String name = PARAMETERS.get(i);
      Expression expression = given.get(i);
      if (expression instanceof NamedArgumentExpression named) {
        name = named.key().toLowerCase(Locale.ROOT);
        expression = named.value();
      }
      if (!PARAMETERS.contains(name)) {
        throw refusal("has no argument '%s'".formatted(name));
      }
      Object value = expression.foldable() ? expression.eval(InternalRow.empty()) : null;
      if (value == null) {
        throw refusal("needs a constant that is not NULL for '%s'".formatted(name));
      }
      if (arguments.put(name, value.toString()) != null) {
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
