package dev.sparklance.alter.rule;

import dev.sparklance.option.OtherFormats;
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

  /** Whether Delta would evolve its table here, though the statement does not ask for it. */
  boolean isAutoMerged() {
    return plan instanceof MergeIntoTable
        && OtherFormats.sessionValue(OtherFormats.AUTO_MERGE)
            .filter(Boolean::parseBoolean)
            .isPresent();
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
