package dev.sparklance.catalog.function;

import dev.sparklance.search.SearchKind;
import dev.sparklance.search.join.PlanKnnJoin;
import dev.sparklance.spark.Scala;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Function1;
import scala.Tuple3;
import scala.collection.immutable.Seq;

/** Registers the table functions that search. */
public final class SearchFunctions {
  private SearchFunctions() {}

  public static List<Signature> signatures() {
    return Stream.concat(
            Arrays.stream(SearchKind.values()).map(SearchCall::signature),
            Stream.of(KnnJoin.SIGNATURE))
        .toList();
  }

  public static void register(SparkSessionExtensions extensions) {
    for (SearchKind kind : SearchKind.values()) {
      register(
          extensions, SearchCall.signature(kind), arguments -> SearchCall.plan(kind, arguments));
    }
    register(extensions, KnnJoin.SIGNATURE, KnnJoin::plan);
    extensions.injectPreCBORule(session -> new PlanSearches());
    extensions.injectPlannerStrategy(session -> new PlanKnnJoin());
  }

  private static void register(
      SparkSessionExtensions extensions,
      Signature signature,
      Function<List<Expression>, LogicalPlan> plan) {
    Function1<Seq<Expression>, LogicalPlan> builder =
        arguments -> plan.apply(Scala.list(arguments));
    extensions.injectTableFunction(
        new Tuple3<>(
            new FunctionIdentifier(signature.name()),
            signature.info(SearchFunctions.class),
            builder));
  }
}
