package dev.sparklance.catalog.procedure;

import java.util.Locale;
import java.util.Map;

/** What does the work of each of Iceberg's procedures here. */
final class IcebergProcedures {
  private static final Map<String, String> COUNTERPARTS =
      Map.of(
          "rewrite_data_files|rewrite_position_delete_files|rewrite_manifests", "CALL compact",
          "expire_snapshots|remove_orphan_files", "CALL cleanup",
          "rollback_to_snapshot|rollback_to_timestamp|set_current_snapshot", "CALL restore",
          "fast_forward|cherrypick_snapshot|publish_changes", "CALL publish_branch",
          "snapshot", "CALL clone",
          "create_changelog_view", "lance_changes, or the option changes",
          "compute_table_stats|compute_partition_stats", "ANALYZE TABLE",
          "ancestors_of", "the metadata table history",
          "register_table", "CREATE TABLE with a LOCATION",
          "migrate|add_files|rewrite_table_path", "CREATE TABLE AS, or INSERT");

  private IcebergProcedures() {}

  /** A sentence and a space, or nothing for any other name. */
  static String advice(String name) {
    return COUNTERPARTS.entrySet().stream()
        .filter(known -> name.toLowerCase(Locale.ROOT).matches(known.getKey()))
        .map(known -> "For a Lance table, use %s. ".formatted(known.getValue()))
        .findFirst()
        .orElse("");
  }
}
