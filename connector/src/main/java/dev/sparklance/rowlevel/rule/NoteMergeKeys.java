package dev.sparklance.rowlevel.rule;

import dev.sparklance.scan.SeenKeys;
import dev.sparklance.write.LanceWrite;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MetadataAttribute;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;

/**
 * Has a MERGE note its source's keys as it runs, so that it conflicts only with changes of the rows
 * that have them.
 */
public final class NoteMergeKeys extends Rule<LogicalPlan> {

  private final SparkSession session;

  public NoteMergeKeys(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return MergeJoin.change(plan, this::note);
  }

  /** A source as it was before this rule. */
  static LogicalPlan undo(LogicalPlan source) {
    return source instanceof Filter filter && SeenKeys.isNoting(filter.condition())
        ? filter.child()
        : source;
  }

  private LogicalPlan note(MergeJoin merge) {
    List<MergeJoin.Key> keys =
        merge.keys().stream()
            .filter(
                key ->
                    hashesLikeEquality(key.target().dataType())
                        && SourceKeys.isRepeatable(key.source())
                        && isOfStoredColumns(merge.ofRelation(key)))
            .toList();
    if (keys.isEmpty()) {
      return merge.join();
    }
    SeenKeys seen = new SeenKeys(session.sparkContext());
    return merge.with(
        merge.hintedTarget(
            hints ->
                hints.withRelevantRows(
                    seen.holding(keys.stream().map(merge::ofRelation).toList()))),
        new Filter(seen.noting(keys.stream().map(MergeJoin.Key::source).toList()), merge.source()));
  }

  private static boolean hashesLikeEquality(DataType type) {
    return LanceWrite.isHashable(type)
        && !type.existsRecursively(
            part -> part instanceof StringType text && !text.supportsBinaryEquality());
  }

  private static boolean isOfStoredColumns(Expression key) {
    return SourceKeys.isRepeatable(key)
        && !key.exists(
            part ->
                part instanceof Attribute column && MetadataAttribute.isValid(column.metadata()));
  }
}
