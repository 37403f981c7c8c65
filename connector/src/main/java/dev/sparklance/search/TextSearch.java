package dev.sparklance.search;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexDefinition;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.engine.index.TextIndex;
import dev.sparklance.engine.index.TextQuery;
import dev.sparklance.error.Refusal;
import dev.sparklance.index.IndexColumns;
import dev.sparklance.index.IndexRequest;
import dev.sparklance.option.Options;
import dev.sparklance.option.SearchSettings;
import dev.sparklance.option.Setting;
import dev.sparklance.scan.TableState;
import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.schema.LanceTypeNames;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * A search for words or a phrase, ranked by BM25. The word counts are those of all the version's
 * rows, so a row's score depends on neither the filter nor what is indexed.
 *
 * @param index the column's index, if it covers any row
 */
record TextSearch(TextColumn column, Optional<TextIndex> index, Options options) {

  static TextSearch of(TableState table, Setting<String> columnSetting, RowFilter filter) {
    Snapshot snapshot = table.snapshot();
    Field column =
        SearchedColumn.of(table, columnSetting, "string", IndexColumns::isText, IndexEntry::isText);
    if (!IndexColumns.isText(column)) {
      throw Refusal.invalidType(
          snapshot.table(),
          "column '%s' is %s, which has no words to search. Give a plain string column."
              .formatted(column.getName(), LanceTypeNames.describe(column)));
    }
    if (table.options().get(SearchSettings.QUERY).isBlank()) {
      throw Refusal.invalidArgument(
          snapshot.table(),
          "the query for column '%s' is empty. Give the words to search for."
              .formatted(column.getName()));
    }
    Optional<IndexEntry> entry = SearchedColumn.index(snapshot, column, IndexEntry::isText);
    IndexDefinition definition =
        entry.map(IndexEntry::definition).orElse(IndexRequest.plainText(column.getName()));
    return new TextSearch(
        new TextColumn(filter.read(table, column), definition, filter),
        entry.filter(SearchedColumn::isUsable).flatMap(TextIndex::open),
        table.options());
  }

  List<SearchHit> find(int k) {
    String text = options.get(SearchSettings.QUERY);
    TextQuery query = new TextQuery(text, column.wordsOf(text), options.get(SearchSettings.PHRASE));
    if (query.words().isEmpty()) {
      return List.of();
    }
    ScanPlanner planner = new ScanPlanner(column.all());
    List<Split> rest =
        index
            .map(found -> planner.planFragments(found.entry().uncovered()))
            .orElseGet(planner::planAll);
    Optional<IndexedTexts> indexed = index.map(found -> new IndexedTexts(column, query, found));
    Bm25 totals = indexed.map(IndexedTexts::totals).orElse(Bm25.ofNoRows(query));
    BestHits best = BestHits.highest(k);
    if (!rest.isEmpty()) {
      try (UnindexedTexts unindexed = new UnindexedTexts(column, query, rest)) {
        Bm25 own = unindexed.totals();
        totals = totals.plus(own);
        if (own.mayMatch(query)) {
          unindexed.score(totals, k, best);
        }
      }
    }
    if (indexed.isPresent() && indexed.get().totals().mayMatch(query)) {
      indexed.get().score(totals, k, best);
    }
    return best.toList();
  }

  @Override
  public String toString() {
    return "%s in %s %s"
        .formatted(
            options.get(SearchSettings.PHRASE) ? "phrase" : "words",
            column.index().column().get(0),
            index.isEmpty() ? "without an index" : "through index " + column.index().name());
  }
}
