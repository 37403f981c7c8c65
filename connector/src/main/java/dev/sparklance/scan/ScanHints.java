package dev.sparklance.scan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.filter.Filter;
import dev.sparklance.option.SearchSettings;
import dev.sparklance.spark.Trees;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * What our Catalyst rules have worked out for one scan, and Spark's pushdown has no way to say. It
 * travels in the options of the scan's relation.
 *
 * @param snapshot the version that it holds for, if it depends on one
 * @param fragments the only ones to read, unless it is null. The plan may have no filter left that
 *     would drop the others' rows.
 * @param joinKeysAreBounds whether a runtime filter lists only the least and the greatest key
 * @param relevant a condition that the rows meet which can affect the statement, though others are
 *     read too
 * @param groups how to give rows to tasks, if the plan gains by that
 * @param narrowing a filter that the rows pass which the plan keeps, beside those that Spark offers
 */
public record ScanHints(
    @Nullable Snapshot snapshot,
    @Nullable RoaringBitmap fragments,
    boolean joinKeysAreBounds,
    @Nullable Expression relevant,
    @Nullable KeyGroups groups,
    Filter narrowing,
    JoinHints joins) {

  static final ScanHints NONE =
      new ScanHints(null, null, false, null, null, Filter.all(), JoinHints.NONE);

  /** A table whose scans take hints. */
  public interface Source {

    /** The table as the query being planned finds it, under a call's options. */
    TableState state(Map<String, String> callOptions);
  }

  private static final class HintedOptions extends CaseInsensitiveStringMap {

    private final ScanHints hints;

    HintedOptions(CaseInsensitiveStringMap options, ScanHints hints) {
      super(options.asCaseSensitiveMap());
      this.hints = hints;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof HintedOptions options
          && super.equals(options)
          && hints.equals(options.hints);
    }

    @Override
    public int hashCode() {
      return super.hashCode();
    }
  }

  public static ScanHints of(CaseInsensitiveStringMap options) {
    return options instanceof HintedOptions hinted ? hinted.hints : NONE;
  }

  public static DataSourceV2Relation change(
      DataSourceV2Relation relation, UnaryOperator<ScanHints> change) {
    return Trees.replacing(
        relation,
        relation.options(),
        new HintedOptions(relation.options(), change.apply(of(relation.options()))));
  }

  /** The table that a relation's scan will find, unless that is not ours or is a search. */
  public static Optional<TableState> stateOf(DataSourceV2Relation relation) {
    Object table = LoadedTable.of(relation).<Object>map(loaded -> loaded).orElse(relation.table());
    return Optional.of(table)
        .filter(Source.class::isInstance)
        .map(
            source ->
                of(relation.options())
                    .pin(((Source) source).state(relation.options().asCaseSensitiveMap())))
        .filter(
            state ->
                SearchSettings.ALL.stream()
                    .noneMatch(setting -> state.options().given(setting).isPresent()));
  }

  public ScanHints within(Snapshot version, RoaringBitmap ids) {
    return new ScanHints(
        version,
        fragments == null ? ids : RoaringBitmap.and(fragments, ids),
        joinKeysAreBounds,
        relevant,
        groups,
        narrowing,
        joins);
  }

  public ScanHints narrowedBy(Snapshot version, Filter filter) {
    return new ScanHints(version, fragments, joinKeysAreBounds, relevant, groups, filter, joins);
  }

  public ScanHints joinedTo(Snapshot version, JoinHints more) {
    return new ScanHints(
        version, fragments, joinKeysAreBounds, relevant, groups, narrowing, joins.plus(more));
  }

  public ScanHints withJoinKeysAsBounds() {
    return new ScanHints(snapshot, fragments, true, relevant, groups, narrowing, joins);
  }

  public ScanHints withRelevantRows(Expression condition) {
    return new ScanHints(
        snapshot, fragments, joinKeysAreBounds, condition, groups, narrowing, joins);
  }

  public ScanHints groupedBy(Snapshot version, KeyGroups keys) {
    return new ScanHints(version, fragments, joinKeysAreBounds, relevant, keys, narrowing, joins);
  }

  TableState pin(TableState table) {
    return snapshot == null ? table : table.at(snapshot);
  }
}
