package dev.sparklance.search;

import static dev.sparklance.option.SearchSettings.ALL;
import static dev.sparklance.option.SearchSettings.COLUMN;
import static dev.sparklance.option.SearchSettings.COLUMNS;
import static dev.sparklance.option.SearchSettings.DISTANCE;
import static dev.sparklance.option.SearchSettings.EXACT;
import static dev.sparklance.option.SearchSettings.EXCLUDE;
import static dev.sparklance.option.SearchSettings.FILTER;
import static dev.sparklance.option.SearchSettings.FUZZINESS;
import static dev.sparklance.option.SearchSettings.K;
import static dev.sparklance.option.SearchSettings.MAX_DISTANCE;
import static dev.sparklance.option.SearchSettings.METRIC;
import static dev.sparklance.option.SearchSettings.NPROBES;
import static dev.sparklance.option.SearchSettings.OFFSET;
import static dev.sparklance.option.SearchSettings.OPERATOR;
import static dev.sparklance.option.SearchSettings.PHRASE;
import static dev.sparklance.option.SearchSettings.QUERY;
import static dev.sparklance.option.SearchSettings.QUERY_VECTOR;
import static dev.sparklance.option.SearchSettings.REFINE_FACTOR;
import static dev.sparklance.option.SearchSettings.RELEVANCE;
import static dev.sparklance.option.SearchSettings.SCORE;
import static dev.sparklance.option.SearchSettings.SLOP;

import dev.sparklance.error.Refusal;
import dev.sparklance.option.Options;
import dev.sparklance.option.Setting;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.TableState;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The kinds of search, and the settings that each takes. */
public enum SearchKind {
  VECTOR(
      DISTANCE,
      List.of(
          QUERY_VECTOR,
          K,
          COLUMN,
          METRIC,
          FILTER,
          EXACT,
          NPROBES,
          REFINE_FACTOR,
          OFFSET,
          MAX_DISTANCE)),
  TEXT(
      SCORE,
      List.of(
          QUERY, K, COLUMN, COLUMNS, FILTER, OPERATOR, EXCLUDE, FUZZINESS, PHRASE, SLOP, OFFSET)),
  HYBRID(RELEVANCE, ALL);

  private final String resultColumn;

  @SuppressWarnings("ImmutableEnumChecker")
  private final List<Setting<?>> settings;

  SearchKind(String resultColumn, List<Setting<?>> settings) {
    this.resultColumn = resultColumn;
    this.settings = settings;
  }

  /** The search that a read's options ask for. A setting that it would ignore is an error. */
  static Optional<SearchKind> of(TableState table) {
    Options options = table.options();
    boolean text = options.given(QUERY).isPresent();
    Optional<SearchKind> kind =
        options.given(QUERY_VECTOR).isPresent()
            ? Optional.of(text ? HYBRID : VECTOR)
            : Optional.of(TEXT).filter(unused -> text);
    if (kind.isPresent() && options.given(Settings.FRAGMENTS).isPresent()) {
      throw Refusal.invalidOption(
          table.snapshot().table(), "a search cannot take the option 'fragments'. Leave it out.");
    }
    for (Setting<?> setting : ALL) {
      if (options.given(setting).isPresent()
          && kind.filter(search -> search.settings.contains(setting)).isEmpty()) {
        throw Refusal.invalidOption(
            table.snapshot().table(),
            "the option '%s' means nothing to %s."
                .formatted(
                    setting.key(),
                    kind.map(search -> "a %s search. Leave it out".formatted(search))
                        .orElse("a plain read. Give query_vector or query too, or leave it out")));
      }
    }
    return kind;
  }

  /** The column that it adds. */
  public String resultColumn() {
    return resultColumn;
  }

  /** The columns that it adds beside that, for a caller that ranks the rows anew. */
  public List<String> otherColumns() {
    return this == HYBRID ? List.of(DISTANCE, SCORE) : List.of();
  }

  public List<String> keys() {
    return settings.stream().map(Setting::key).toList();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
