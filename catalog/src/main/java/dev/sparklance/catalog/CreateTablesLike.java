package dev.sparklance.catalog;

import dev.sparklance.schema.Declarations;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.execution.command.CreateTableLikeCommand;
import org.apache.spark.sql.types.StructType;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Turns CREATE TABLE LIKE into a CREATE TABLE with the source's columns, if the new table is Lance.
 * Spark would only copy the metastore's entry, which then names no table.
 */
final class CreateTablesLike extends Rule<LogicalPlan> {
  private final SparkSession session;

  CreateTablesLike(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof CreateTableLikeCommand like) || !makesLance(like)) {
      return plan;
    }
    // As text, since the constructors of Spark's plan for it differ between releases.
    try {
      return session
          .sessionState()
          .analyzer()
          .execute(session.sessionState().sqlParser().parsePlan(statement(like)));
    } catch (ParseException e) {
      return ExceptionUtils.rethrow(e);
    }
  }

  private static boolean makesLance(CreateTableLikeCommand like) {
    return like.provider().isDefined()
        ? Metastore.isLance(like.provider().get())
        : like.fileFormat().inputFormat().isEmpty()
            && Metastore.entry(like.sourceTable()).isPresent();
  }

  private String statement(CreateTableLikeCommand like) {
    StructType columns = session.table(like.sourceTable().quotedString()).schema();
    Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    properties.putAll(Declarations.of(columns));
    properties.putAll(CollectionConverters.asJava(like.properties()));
    TableIdentifier target = session.sessionState().catalog().qualifyIdentifier(like.targetTable());
    StringBuilder sql =
        new StringBuilder(like.ifNotExists() ? "CREATE TABLE IF NOT EXISTS " : "CREATE TABLE ")
            .append(target.quotedString())
            .append(" (%s) USING lance".formatted(CharVarcharUtils.getRawSchema(columns).toDDL()));
    if (like.fileFormat().locationUri().isDefined()) {
      sql.append(" LOCATION ")
          .append(text(CatalogUtils.URIToString(like.fileFormat().locationUri().get())));
    }
    if (!properties.isEmpty()) {
      sql.append(
          properties.entrySet().stream()
              .map(property -> text(property.getKey()) + " = " + text(property.getValue()))
              .collect(Collectors.joining(", ", " TBLPROPERTIES (", ")")));
    }
    return sql.toString();
  }

  private static String text(String value) {
    return Literal$.MODULE$.apply(value).sql();
  }
}
