package dev.sparklance.catalog.procedure;

import dev.sparklance.LanceTable;
import dev.sparklance.StagingCatalog;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.spark.Scala;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Finds the table that a procedure or a table function is given as text. */
public final class TableLookup {
  private TableLookup() {}

  /** A path, or a name in {@code catalog} unless it starts with another catalog's. */
  public static LanceTable find(CatalogPlugin catalog, String text) {
    return resolve(qualify(catalog, text), text);
  }

  /** The name by which a query would reach what {@link #find(CatalogPlugin, String)} finds. */
  static String qualify(CatalogPlugin catalog, String text) {
    SparkSession spark = SparkSession.active();
    if (isPath(text)) {
      // The catalog's storage settings apply to its paths too.
      return quote(List.of(catalog.name(), text));
    }
    List<String> parts = parse(spark, text);
    boolean qualified =
        parts.size() > 1 && spark.conf().getOption("spark.sql.catalog." + parts.get(0)).isDefined();
    // The catalog of paths has no names, so there a name means what it does in a query.
    boolean asInQuery =
        qualified || parts.get(0).equals("spark_catalog") || catalog.defaultNamespace().length == 0;
    List<String> namespace =
        parts.size() > 1
            ? List.of()
            : catalog.name().equals(spark.catalog().currentCatalog())
                ? parse(spark, spark.catalog().currentDatabase())
                : List.of(catalog.defaultNamespace());
    return quote(
        asInQuery
            ? parts
            : Stream.of(List.of(catalog.name()), namespace, parts).flatMap(List::stream).toList());
  }

  /** A path, or a name as a query would read it. */
  public static LanceTable find(String text) {
    if (isPath(text)) {
      return LanceTable.of(
          Snapshot.latest(TableRef.atPath(text, StorageOptions.NONE)), Map.of(), Map.of());
    }
    return resolve(quote(parse(SparkSession.active(), text)), text);
  }

  /** Where a table of this name or path, which must be free, is to be stored. */
  static StagingCatalog.Placement placeNew(CatalogPlugin catalog, String text) {
    SparkSession spark = SparkSession.active();
    List<String> parts = parse(spark, qualify(catalog, text));
    // Not through CatalogManager, which is a class in Spark 4.1 and an interface in 4.3.
    CatalogPlugin named =
        spark.sessionState().analyzer().CatalogAndIdentifier().unapply(Scala.seq(parts)).get()._1();
    if (parts.size() < 2
        || !named.name().equalsIgnoreCase(parts.get(0))
        || !(named instanceof StagingCatalog owner)) {
      throw Refusal.tableNotFound(
          "'%s' is not in a Lance catalog. Give a path, or a name with its catalog."
              .formatted(text));
    }
    try {
      return owner.place(
          Identifier.of(
              parts.subList(1, parts.size() - 1).toArray(String[]::new),
              parts.get(parts.size() - 1)),
          Map.of(),
          StagingCatalog.Expectation.ABSENT);
    } catch (AnalysisException e) {
      return ExceptionUtils.rethrow(e);
    }
  }

  private static boolean isPath(String text) {
    return text.contains("/") && !text.contains("`");
  }

  private static List<String> parse(SparkSession spark, String text) {
    try {
      return Scala.list(spark.sessionState().sqlParser().parseMultipartIdentifier(text));
    } catch (ParseException e) {
      throw Refusal.invalidArgument(
              "'%s' is neither a table's name nor a path. Put a name with spaces in backticks."
                  .formatted(text))
          .causedBy(e);
    }
  }

  private static String quote(List<String> parts) {
    return parts.stream().map(QuotingUtils::quoteIdentifier).collect(Collectors.joining("."));
  }

  private static LanceTable resolve(String name, String text) {
    LogicalPlan plan = SparkSession.active().table(name).queryExecution().analyzed();
    // CHAR columns put a projection above the table, and a temporary view a name.
    while (plan instanceof SubqueryAlias || plan instanceof View || isPadding(plan)) {
      plan = plan.children().head();
    }
    if (plan instanceof DataSourceV2Relation relation
        && relation.table() instanceof LanceTable table) {
      return table.withOptions(relation.options().asCaseSensitiveMap());
    }
    throw Refusal.tableNotFound(
        "'%s' is not a Lance table. Give the name or the path of one.".formatted(text));
  }

  private static boolean isPadding(LogicalPlan plan) {
    return plan instanceof Project project
        && project.child() instanceof DataSourceV2Relation relation
        && Arrays.equals(plan.schema().fieldNames(), relation.schema().fieldNames())
        && relation.table() instanceof LanceTable table
        && CharVarcharUtils.hasCharVarchar(table.schema());
  }
}
