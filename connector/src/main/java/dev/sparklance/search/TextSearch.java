package dev.sparklance.search;

import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.engine.index.TextMatching;
import dev.sparklance.error.Refusal;
import dev.sparklance.index.IndexColumns;
import dev.sparklance.option.Options;
import dev.sparklance.option.SearchSettings;
import dev.sparklance.option.Setting;
import dev.sparklance.scan.TableState;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** A search for words in one or more columns. A row gets the best score of any of them. */
record TextSearch(List<ColumnSearch> columns, String text, TextMatching matching) {
  /** {@code single} is the setting that names one column. */
  static TextSearch of(TableState table, Setting<String> single, RowFilter filter) {
    Options options = table.options();
    Optional<List<String>> several = options.given(SearchSettings.COLUMNS);
    refuseIf(
        several.isPresent() && options.given(single).isPresent(),
        table,
        "'columns' and '%s' both name the text to search. Give one of them."
            .formatted(single.key()));
    List<Field> fields =
        several
            .map(
                names ->
                    names.stream()
                        .map(name -> SearchedColumn.named(table.snapshot(), name))
                        .distinct()
                        .toList())
            .orElseGet(
                () ->
                    List.of(
                        SearchedColumn.of(
                            table, single, "string", IndexColumns::isText, IndexEntry::isText)));
    List<ColumnSearch> columns =
        fields.stream().map(field -> ColumnSearch.of(table, field, filter)).toList();
    String text = options.get(SearchSettings.QUERY);
    refuseIf(
        text.isBlank(),
        table,
        "the query for column '%s' is empty. Give the words to search for."
            .formatted(fields.get(0).getName()));
    return new TextSearch(columns, text, matching(table));
  }

  List<SearchHit> find(int k) {
    BestHits best = BestHits.highest(k);
    columns.stream()
        .flatMap(column -> column.find(text, matching, k).stream())
        .sorted(Comparator.comparingDouble(SearchHit::value).reversed())
        .forEach(best::add);
    return best.toList();
  }

  /** The rows that have any word of a text, in any of the columns. */
  Roaring64NavigableMap rowsWith(String words) {
    Roaring64NavigableMap rows = new Roaring64NavigableMap();
    columns.forEach(column -> rows.or(column.rowsWith(words)));
    return rows;
  }

  @Override
  public String toString() {
    return "%s in %s"
        .formatted(
            matching.phrase() ? "phrase" : "words",
            columns.stream().map(Object::toString).collect(Collectors.joining(" and ")));
  }

  private static TextMatching matching(TableState table) {
    Options options = table.options();
    Optional<Integer> slop = options.given(SearchSettings.SLOP);
    boolean phrase = options.given(SearchSettings.PHRASE).orElse(slop.isPresent());
    String operator = options.given(SearchSettings.OPERATOR).orElse(phrase ? "and" : "or");
    int fuzziness = options.get(SearchSettings.FUZZINESS);
    refuseIf(
        slop.isPresent() && !phrase,
        table,
        "'slop' is the room between the words of a phrase. Leave it out, or leave out phrase =>"
            + " false.");
    refuseIf(
        phrase && operator.equals("or"),
        table,
        "a phrase needs all of its words. Leave out operator => 'or'.");
    refuseIf(
        phrase && fuzziness > 0,
        table,
        "a phrase is matched by its exact words. Leave out 'fuzziness', or give operator => 'and'"
            + " instead of a phrase.");
    return new TextMatching(operator.equals("and"), fuzziness, phrase, slop.orElse(0));
  }

  private static void refuseIf(boolean wrong, TableState table, String why) {
    if (wrong) {
      throw Refusal.invalidArgument(table.snapshot().table(), why);
    }
  }
}
