package dev.sparklance.write.rule;

import dev.sparklance.commit.WriteId;
import dev.sparklance.option.Options;
import dev.sparklance.scan.LoadedTable;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import dev.sparklance.storage.TableRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Spares the job of a write whose {@link WriteId} its table has had. The commit would drop its
 * rows.
 */
public final class SkipRepeatedWrite extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof V2WriteCommand write
        && write.table() instanceof DataSourceV2Relation relation)) {
      return plan;
    }
    Map<String, String> given = new HashMap<>(relation.options().asCaseSensitiveMap());
    given.putAll(Trees.writeOptions(write));
    return LoadedTable.of(relation).filter(table -> isRepeat(table, given)).isPresent()
        ? LocalRelation.fromExternalRows(plan.output(), Scala.seq(List.of()))
        : plan;
  }

  private static boolean isRepeat(LoadedTable table, Map<String, String> given) {
    TableRef ref = table.snapshot().table();
    Optional<WriteId> repeated =
        WriteId.of(ref, ref.naming(() -> Options.of(given)))
            .filter(id -> id.isIn(table.state(given).snapshot()));
    repeated.ifPresent(id -> id.logSkipped(ref));
    return repeated.isPresent();
  }
}
