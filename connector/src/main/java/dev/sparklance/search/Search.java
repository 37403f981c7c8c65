package dev.sparklance.search;

import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.option.SearchSettings;
import dev.sparklance.scan.TableState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One search of any kind. Making it checks all its arguments, and runs no job. */
final class Search {
  private record Nearest(VectorSearch search, float[][] query) {}

  private record Halves(Optional<Nearest> vectors, Optional<TextSearch> texts) {}

  private final TableState table;
  private final SearchKind kind;
  private final Wanted wanted;
  private final RowFilter.Planned filter;
  private final Halves planned;

  Search(TableState table, SearchKind kind) {
    this.table = table;
    this.kind = kind;
    Wanted asked = Wanted.of(table.options());
    // A distance limits only one half of a hybrid search.
    wanted =
        kind == SearchKind.HYBRID ? asked.withCount(table.options().get(SearchSettings.K)) : asked;
    filter = RowFilter.plan(table);
    planned = halves(filter.lancesPart());
  }

  /** The most rows that it returns. */
  long mostRows() {
    return Math.min(wanted.k(), table.snapshot().countRows());
  }

  /** The rows, the best first, each with the values of some of the columns that the search adds. */
  List<ScoredRow> run(List<String> added) {
    int offset = table.options().get(SearchSettings.OFFSET);
    int count =
        (int)
            Math.min(
                Math.min(mostRows() + offset, table.snapshot().countRows()), Integer.MAX_VALUE);
    if (count == 0) {
      return List.of();
    }
    Halves halves = filtered();
    List<SearchHit> nearest =
        halves
            .vectors()
            .map(
                half ->
                    half.search()
                        .find(half.query(), wanted.withCount(count), SearchLocation.OVER_EXECUTORS))
            .orElse(List.of());
    List<SearchHit> matching = halves.texts().map(half -> half.find(count)).orElse(List.of());
    List<SearchHit> ranked =
        switch (kind) {
          case VECTOR -> nearest;
          case TEXT -> matching;
          case HYBRID -> RankFusion.of(List.of(nearest, matching), count);
        };
    List<SearchHit> best = ranked.subList(Math.min(offset, ranked.size()), ranked.size());
    List<Function<SearchHit, @Nullable Object>> columns = new ArrayList<>();
    for (String name : added) {
      if (name.equals(kind.resultColumn())) {
        columns.add(SearchHit::value);
      } else {
        Map<Long, Float> values =
            name.equals(SearchSettings.DISTANCE)
                ? valuesOf(best, nearest, this::distancesOf)
                : valuesOf(best, matching, this::scoresOf);
        columns.add(hit -> values.get(hit.rowId()));
      }
    }
    return best.stream()
        .map(
            hit ->
                new ScoredRow(
                    hit.rowId(), columns.stream().map(column -> column.apply(hit)).toArray()))
        .toList();
  }

  @Override
  public String toString() {
    return "Search: %s, %s, Filter: %s"
        .formatted(
            Stream.concat(planned.vectors().map(Nearest::search).stream(), planned.texts().stream())
                .toList(),
            wanted,
            filter);
  }

  private Halves filtered() {
    Optional<String> excluded = table.options().given(SearchSettings.EXCLUDE);
    if (excluded.isPresent()) {
      return halves(filter.run().without(planned.texts().orElseThrow().rowsWith(excluded.get())));
    }
    return filter.query().isEmpty() ? planned : halves(filter.run());
  }

  private Halves halves(RowFilter rows) {
    return new Halves(
        kind == SearchKind.TEXT ? Optional.empty() : Optional.of(nearest(rows)),
        kind == SearchKind.VECTOR ? Optional.empty() : Optional.of(texts(rows)));
  }

  private Nearest nearest(RowFilter rows) {
    VectorSearch search = VectorSearch.of(table, rows);
    return new Nearest(
        search,
        search.check(
            QueryVectors.parse(
                table.snapshot().table(), table.options().get(SearchSettings.QUERY_VECTOR))));
  }

  private TextSearch texts(RowFilter rows) {
    return TextSearch.of(
        table, kind == SearchKind.TEXT ? SearchSettings.COLUMN : SearchSettings.TEXT_COLUMN, rows);
  }

  /**
   * The values that one half of a hybrid search has for some rows, also those that it did not rank.
   */
  private static Map<Long, Float> valuesOf(
      List<SearchHit> rows,
      List<SearchHit> ranked,
      Function<List<Long>, List<SearchHit>> measuring) {
    Map<Long, Float> values = new HashMap<>();
    ranked.forEach(hit -> values.put(hit.rowId(), hit.value()));
    List<Long> others =
        rows.stream().map(SearchHit::rowId).filter(row -> !values.containsKey(row)).toList();
    if (!others.isEmpty()) {
      measuring.apply(others).stream()
          .filter(hit -> !Float.isNaN(hit.value()))
          .forEach(hit -> values.put(hit.rowId(), hit.value()));
    }
    return values;
  }

  private List<SearchHit> distancesOf(List<Long> rows) {
    Nearest half = planned.vectors().orElseThrow();
    List<SearchHit> hits = new ArrayList<>();
    half.search().exact().among(rows, half.query(), hits::add);
    return hits;
  }

  private List<SearchHit> scoresOf(List<Long> rows) {
    return texts(RowFilter.only(rows)).find(rows.size());
  }
}
