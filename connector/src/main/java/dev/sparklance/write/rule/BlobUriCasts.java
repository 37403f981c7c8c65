package dev.sparklance.write.rule;

import dev.sparklance.option.Settings;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;

/** Lets a STRING of URIs pass Spark's type check for a blob column, which is BINARY. */
public final class BlobUriCasts extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof V2WriteCommand write) || !write.query().resolved()) {
      return plan;
    }
    String named =
        new CaseInsensitiveStringMap(Trees.writeOptions(write))
            .get(Settings.BLOB_URI_COLUMNS.key());
    if (named == null) {
      return plan;
    }
    List<String> names = Settings.BLOB_URI_COLUMNS.parse(named);
    Predicate<Attribute> isUri =
        column ->
            column.dataType() instanceof StringType
                && names.stream().anyMatch(column.name()::equalsIgnoreCase);
    List<Attribute> given = Scala.list(write.query().output());
    if (given.stream().noneMatch(isUri)) {
      return plan;
    }
    List<NamedExpression> columns =
        given.stream()
            .<NamedExpression>map(
                column ->
                    isUri.test(column)
                        ? Trees.alias(
                            new Cast(column, DataTypes.BinaryType, Option.empty()), column.name())
                        : column)
            .toList();
    return Trees.withChildren(plan, new Project(Scala.seq(columns), write.query()));
  }
}
