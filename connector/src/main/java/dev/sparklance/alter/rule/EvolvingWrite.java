package dev.sparklance.alter.rule;

import dev.sparklance.option.Options;
import dev.sparklance.option.OtherFormats;
import dev.sparklance.option.Settings;
import dev.sparklance.spark.SessionSettings;
import dev.sparklance.spark.Trees;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;

/** A statement that can ask for schema evolution: a MERGE, and from Spark 4.2 on any insert. */
record EvolvingWrite(LogicalPlan plan, LogicalPlan target, LogicalPlan source) {
  /** No source has this column, so a filter by it stays unresolved, and the statement with it. */
  private static final Expression HOLD = UnresolvedAttribute.quoted("_lance_awaits_evolution");

  static Optional<EvolvingWrite> of(LogicalPlan plan) {
    if (plan instanceof MergeIntoTable merge) {
      return Optional.of(new EvolvingWrite(plan, merge.targetTable(), merge.sourceTable()));
    }
    if (plan instanceof InsertIntoStatement insert) {
      return Optional.of(new EvolvingWrite(plan, insert.table(), insert.query()));
    }
    return plan instanceof V2WriteCommand write
        ? Optional.of(new EvolvingWrite(plan, (LogicalPlan) write.table(), write.query()))
        : Optional.empty();
  }

  boolean asksForEvolution() {
    return IntStream.range(0, plan.productArity())
        .filter(i -> plan.productElementName(i).equals("withSchemaEvolution"))
        .anyMatch(i -> (Boolean) plan.productElement(i));
  }

  /**
   * The session's setting under which a MERGE may not drop new columns, though it does not ask for
   * evolution.
   */
  Optional<String> autoMergedBy() {
    if (!(plan instanceof MergeIntoTable)) {
      return Optional.empty();
    }
    return Options.isOnInSession(Settings.MERGE_SCHEMA)
        ? Optional.of(SessionSettings.PREFIX + Settings.MERGE_SCHEMA.key())
        : OtherFormats.sessionValue(OtherFormats.AUTO_MERGE)
            .filter(Boolean::parseBoolean)
            .map(on -> OtherFormats.AUTO_MERGE);
  }

  boolean isHeld() {
    return source instanceof Filter filter && filter.condition().equals(HOLD);
  }

  LogicalPlan held() {
    return Trees.replacing(plan, source, new Filter(HOLD, source));
  }

  /** The source of a statement that is held. */
  LogicalPlan rows() {
    return source.children().head();
  }

  LogicalPlan released(LogicalPlan newTarget, LogicalPlan newRows) {
    return Trees.replacing(Trees.replacing(plan, target, newTarget), source, newRows);
  }
}
