package dev.sparklance.catalog;

import dev.sparklance.LanceTable;
import dev.sparklance.layout.Layout;
import dev.sparklance.scan.LoadedTable;
import dev.sparklance.schema.Declarations;
import dev.sparklance.write.rule.LanceNames;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.execution.command.CreateTableLikeCommand;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Turns CREATE TABLE LIKE into a CREATE TABLE with the source's columns, if the new table is Lance.
 * Spark would only copy the metastore's entry, which then names no table.
 */
final class CreateTablesLike extends Rule<LogicalPlan> {
  /** What the statement says. Its names are quoted for SQL. */
  private record Like(
      String target,
      String source,
      Option<String> location,
      Map<String, String> properties,
      boolean ifNotExists) {}

  private final SparkSession session;

  CreateTablesLike(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof CreateTableLikeCommand command) {
      return ofMetastore(command).map(this::create).orElse(plan);
    }
    return plan.nodeName().equals("CreateTableLike")
        ? ofCatalogs(plan).map(this::create).orElse(plan)
        : plan;
  }

  private Optional<Like> ofMetastore(CreateTableLikeCommand like) {
    boolean lance =
        like.provider().isDefined()
            ? Metastore.isLance(like.provider().get())
            : like.fileFormat().inputFormat().isEmpty()
                && Metastore.entry(like.sourceTable()).isPresent();
    if (!lance) {
      return Optional.empty();
    }
    return Optional.of(
        new Like(
            session.sessionState().catalog().qualifyIdentifier(like.targetTable()).quotedString(),
            like.sourceTable().quotedString(),
            like.fileFormat().locationUri().map(CatalogUtils::URIToString),
            CollectionConverters.asJava(like.properties()),
            like.ifNotExists()));
  }

  /** The plan that Spark has for the statement since 4.2, whose class we cannot link against. */
  private static Optional<Like> ofCatalogs(LogicalPlan like) {
    if (!(like.children().head() instanceof ResolvedIdentifier target)
        || !(like.children().last() instanceof ResolvedTable source)
        || !(target.catalog() instanceof LanceCatalog
            || target.catalog().name().equals("spark_catalog"))) {
      return Optional.empty();
    }
    Option<String> provider = argument(like, "provider");
    Option<?> serde = argument(like, "serdeInfo");
    if (provider.isDefined()
        ? !Metastore.isLance(provider.get())
        : serde.isDefined() || !(source.table() instanceof LanceTable)) {
      return Optional.empty();
    }
    scala.collection.Map<String, String> properties = argument(like, "properties");
    return Optional.of(
        new Like(
            quoted(target.catalog(), target.identifier()),
            quoted(source.catalog(), source.identifier()),
            argument(like, "location"),
            CollectionConverters.asJava(properties),
            argument(like, "ifNotExists")));
  }

  /** From text, since the constructors of Spark's plan differ between releases. */
  private LogicalPlan create(Like like) {
    try {
      return session
          .sessionState()
          .analyzer()
          .execute(session.sessionState().sqlParser().parsePlan(statement(like)));
    } catch (ParseException e) {
      return ExceptionUtils.rethrow(e);
    }
  }

  private String statement(Like like) {
    StructType columns = session.table(like.source()).schema();
    Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    properties.putAll(Declarations.of(columns));
    properties.putAll(like.properties());
    StringBuilder sql =
        new StringBuilder(like.ifNotExists() ? "CREATE TABLE IF NOT EXISTS " : "CREATE TABLE ")
            .append(like.target())
            .append(" (%s) USING lance".formatted(CharVarcharUtils.getRawSchema(columns).toDDL()));
    // SQL takes only one of the two clauses.
    layoutOf(like.source())
        .map(
            layout ->
                layout.isPartitioned() ? new Layout(layout.partitioning(), List.of()) : layout)
        .ifPresent(layout -> sql.append(' ').append(layout));
    if (like.location().isDefined()) {
      sql.append(" LOCATION ").append(text(like.location().get()));
    }
    if (!properties.isEmpty()) {
      sql.append(
          properties.entrySet().stream()
              .map(property -> text(property.getKey()) + " = " + text(property.getValue()))
              .collect(Collectors.joining(", ", " TBLPROPERTIES (", ")")));
    }
    return sql.toString();
  }

  private Optional<Layout> layoutOf(String table) {
    return LanceNames.relation(session, session.table(table).queryExecution().analyzed())
        .flatMap(LoadedTable::of)
        .map(source -> source.snapshot().layout())
        .filter(layout -> !layout.isEmpty());
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T> T argument(LogicalPlan node, String name) {
    return (T) node.productElement(node.productElementNames().indexOf(name));
  }

  private static String quoted(CatalogPlugin catalog, Identifier name) {
    return Stream.of(List.of(catalog.name()), List.of(name.namespace()), List.of(name.name()))
        .flatMap(List::stream)
        .map(QuotingUtils::quoteIdentifier)
        .collect(Collectors.joining("."));
  }

  private static String text(String value) {
    return Literal$.MODULE$.apply(value).sql();
  }
}
