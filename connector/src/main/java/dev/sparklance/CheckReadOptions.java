package dev.sparklance;

import dev.sparklance.error.Refusal;
import dev.sparklance.metadata.RowsTable;
import dev.sparklance.option.Options;
import dev.sparklance.option.SettingKeys;
import dev.sparklance.option.Settings;
import dev.sparklance.option.Use;
import dev.sparklance.scan.LoadedTable;
import dev.sparklance.search.SearchTable;
import dev.sparklance.spark.Scala;
import dev.sparklance.stream.rule.ReadChanges;
import dev.sparklance.write.rule.ApplyTableOptions;
import java.util.Map;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.runtime.BoxedUnit;

/**
 * Refuses the options that a batch read could only ignore. A table cannot do that itself, as Spark
 * asks it for a scan in the same way for a stream, and for the target of a MERGE.
 */
public final class CheckReadOptions {
  private CheckReadOptions() {}

  public static BoxedUnit check(LogicalPlan plan) {
    check(plan, null);
    return BoxedUnit.UNIT;
  }

  @SuppressWarnings("ReferenceEquality") // Each mention of a table with options has its own.
  private static void check(LogicalPlan plan, @Nullable Table written) {
    if (plan.analyzed() || plan instanceof DeleteFromTable) {
      return;
    }
    if (plan instanceof V2WriteCommand write
        && write.table() instanceof DataSourceV2Relation target) {
      check(write.query(), target.table());
    } else if (!(plan instanceof DataSourceV2Relation relation)) {
      Scala.list(plan.children()).forEach(child -> check(child, written));
    } else if (relation.table() != written && !relation.options().isEmpty()) {
      checkRead(relation.table(), relation.options().asCaseSensitiveMap());
    }
  }

  private static void checkRead(Table table, Map<String, String> options) {
    if ((table instanceof SearchTable || table instanceof RowsTable)
        && ReadChanges.isAsked(new CaseInsensitiveStringMap(options))) {
      throw Refusal.invalidOption(
          table::name,
          "a search or a metadata table has no changes. Leave out the option changes.");
    }
    if (table instanceof LoadedTable lance) {
      lance.snapshot().table().check(() -> Use.READ.check(options));
    } else if (table instanceof SearchTable) {
      Use.READ.check(options);
    } else if (table instanceof RowsTable) {
      Use.READ.check(options);
      if (Options.of(options).given(Settings.METADATA_TABLE).isEmpty()) {
        options.keySet().forEach(key -> checkNamedMetadataTable(table, key));
      }
    }
  }

  /** Unlike a path's, it is loaded with no option but Spark's own. */
  private static void checkNamedMetadataTable(Table table, String key) {
    if (SettingKeys.find(key).isPresent() && !ApplyTableOptions.sparkLoadsWith(key)) {
      throw Refusal.invalidOption(
          table::name,
          "the option '%s' means nothing to a metadata table. Put a branch in its name, and give a version with VERSION AS OF."
              .formatted(key));
    }
  }
}
