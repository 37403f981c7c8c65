package dev.sparklance.write.rule;

import dev.sparklance.error.Refusal;
import dev.sparklance.option.Options;
import dev.sparklance.option.Setting;
import dev.sparklance.option.SettingKeys;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.LoadedTable;
import dev.sparklance.spark.Trees;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Gives a named table the options that come with its name. Spark loads it without them, so a branch
 * would have main's columns. And where a statement names a table twice, Spark 4.0 and 4.1 use the
 * first one's options for both.
 */
public final class ApplyTableOptions extends Rule<LogicalPlan> {
  private static final TreeNodeTag<Boolean> APPLIED = new TreeNodeTag<>("lance.optionsApplied");

  private static final List<Setting<?>> CHANGE_THE_COLUMNS =
      List.of(Settings.BRANCH, Settings.NANOS, Settings.MERGE_SCHEMA, Settings.OVERWRITE_SCHEMA);

  /** A write refuses these unless its table was loaded with them. */
  private static final List<Setting<?>> BY_NAME_ONLY =
      List.of(Settings.MERGE_SCHEMA, Settings.OVERWRITE_SCHEMA);

  private final SparkSession session;

  public ApplyTableOptions(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan.analyzed() || plan.getTagValue(APPLIED).isDefined()) {
      return plan;
    }
    if (plan instanceof UnresolvedRelation name) {
      return name.isStreaming() ? name : resolve(name);
    }

    return withTarget(plan).mapChildren(this::apply);
  }

  /** A write's table is not among its children. */
  private LogicalPlan withTarget(LogicalPlan plan) {
    if (plan instanceof InsertIntoStatement insert
        && insert.table() instanceof UnresolvedRelation name) {
      LogicalPlan table = unaliased(resolve(name));
      // With a PARTITION clause, Spark adds that clause's values by their places among the table's
      // columns.
      return Trees.replacing(
          plan,
          name,
          insert.byName() && insert.partitionSpec().isEmpty()
              ? mergingIfAsked(table, name)
              : table);
    }
    if (!(plan instanceof V2WriteCommand write)
        || ((LogicalPlan) write.table()).getTagValue(APPLIED).isDefined()) {
      return plan;
    }
    Map<String, String> options = new HashMap<>(Trees.writeOptions(write));
    if (!write.isByName()) {
      options.keySet().removeIf(key -> isAmong(BY_NAME_ONLY, key));
    } else if (mergesBySession(options)) {
      options.put(Settings.MERGE_SCHEMA.key(), "true");
    }
    if (options.keySet().stream().noneMatch(key -> isAmong(CHANGE_THE_COLUMNS, key))) {
      return plan;
    }
    LogicalPlan target = (LogicalPlan) write.table();
    return LanceNames.relation(session, target)
        .filter(relation -> relation.table() instanceof LoadedTable)
        .map(
            relation ->
                Trees.replacing(plan, target, applied(relation, options, relation.options())))
        .orElse(plan);
  }

  /**
   * The target of an INSERT BY NAME, loaded with mergeSchema if its options or the session give
   * that.
   */
  private LogicalPlan mergingIfAsked(LogicalPlan table, UnresolvedRelation name) {
    String key = Settings.MERGE_SCHEMA.key();
    if (!name.options().containsKey(key) && !mergesBySession(name.options())) {
      return table;
    }
    return LanceNames.relation(session, table)
        .filter(relation -> relation.table() instanceof LoadedTable)
        .<LogicalPlan>map(
            relation ->
                applied(
                    relation,
                    Map.of(key, name.options().getOrDefault(key, "true")),
                    relation.options()))
        .orElse(table);
  }

  private static boolean mergesBySession(Map<String, String> options) {
    return options.keySet().stream().noneMatch(key -> isAmong(BY_NAME_ONLY, key))
        && Options.isOnInSession(Settings.MERGE_SCHEMA);
  }

  private LogicalPlan resolve(UnresolvedRelation name) {
    CaseInsensitiveStringMap options = name.clearWritePrivileges().options();
    if (options.isEmpty()) {
      return name;
    }
    // The analyzer runs this rule too.
    name.setTagValue(APPLIED, true);
    LogicalPlan found = unaliased(session.sessionState().analyzer().execute(name));

    if (found instanceof View view
        && unaliased(view.child()) instanceof DataSourceV2Relation viewed
        && viewed.table() instanceof LoadedTable table) {
      throw Refusal.invalidOption(
          table.snapshot().table(),
          "Spark passes no options through the view %s. Name the table itself."
              .formatted(name.name()));
    }
    if (!(found instanceof DataSourceV2Relation relation
        && relation.table() instanceof LoadedTable)) {
      return name;
    }
    name.unsetTagValue(APPLIED);
    // Once more, now within the statement, whose reads and write know each other by their table.
    Map<String, String> loading = new HashMap<>(name.options());
    loading.keySet().removeIf(key -> !sparkLoadsWith(key));
    LogicalPlan shared =
        session
            .sessionState()
            .analyzer()
            .ResolveRelations()
            .apply(Trees.replacing(name, name.options(), new CaseInsensitiveStringMap(loading)));
    Map<String, String> forTable = new HashMap<>(options.asCaseSensitiveMap());
    forTable.keySet().removeIf(key -> isAmong(BY_NAME_ONLY, key));
    return shared.mapChildren(child -> applied((DataSourceV2Relation) child, forTable, options));
  }

  private static DataSourceV2Relation applied(
      DataSourceV2Relation relation, Map<String, String> options, CaseInsensitiveStringMap shown) {
    LoadedTable table = ((LoadedTable) relation.table()).withOptions(options);
    DataSourceV2Relation copy = table.replaceIn(relation);
    copy = Trees.replacing(copy, copy.options(), shown);
    copy.setTagValue(APPLIED, true);
    return copy;
  }

  public static boolean sparkLoadsWith(String key) {
    return Stream.of(UnresolvedRelation.REQUIRED_WRITE_PRIVILEGES(), "versionAsOf", "timestampAsOf")
        .anyMatch(key::equalsIgnoreCase);
  }

  private static boolean isAmong(List<Setting<?>> settings, String key) {
    return SettingKeys.find(key).filter(settings::contains).isPresent();
  }

  private static LogicalPlan unaliased(LogicalPlan plan) {
    return plan instanceof SubqueryAlias alias ? unaliased(alias.child()) : plan;
  }
}
