package dev.sparklance.option;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The read options that make a read a search. The table functions' arguments have the same names.
 */
public final class SearchSettings {
  public static final String DISTANCE = "_distance";
  public static final String SCORE = "_score";
  public static final String RELEVANCE = "_relevance_score";

  /** The columns that only a search can fill. */
  public static final List<String> RESULTS = List.of(DISTANCE, SCORE, RELEVANCE);

  public static final Setting<String> QUERY_VECTOR =
      declare(
          "query_vector",
          ValueType.TEXT,
          null,
          "Reads the rows nearest to this vector, such as `[0.1, 0.7]`. See"
              + " [search.md](search.md).");
  public static final Setting<String> QUERY =
      declare(
          "query",
          ValueType.TEXT,
          null,
          "Reads the rows that best match these words. With `query_vector`, the search is hybrid.");
  public static final Setting<Integer> K =
      declare("k", ValueType.COUNT, 10, "The rows that a search returns.");
  public static final Setting<Integer> OFFSET =
      declare(
          "offset",
          ValueType.between(0, Integer.MAX_VALUE),
          0,
          "How many of the best rows a search skips.");
  public static final Setting<Float> MAX_DISTANCE =
      declare(
          "max_distance",
          ValueType.FINITE_NUMBER,
          null,
          "Finds only rows within this distance, and all of them unless `k` is given.");

  public static final Setting<String> COLUMN =
      declare(
          "column",
          ValueType.TEXT,
          null,
          "The column to search, if the table has several that could be meant. In a hybrid search,"
              + " the vector column.");
  public static final Setting<String> TEXT_COLUMN =
      declare("text_column", ValueType.TEXT, null, "The text column of a hybrid search.");
  public static final Setting<String> FILTER =
      declare(
          "filter",
          ValueType.TEXT,
          null,
          "A condition in Spark SQL, applied before a search takes its best rows.");
  public static final Setting<String> METRIC =
      declare(
          "metric",
          ValueType.oneOf("l2", "cosine", "dot", "hamming"),
          null,
          "The distance between vectors. By default it is the index's, or else `l2`.");
  public static final Setting<Boolean> EXACT =
      declare(
          "exact",
          ValueType.FLAG,
          false,
          "Compares the query with every vector, even if there is an index.");
  public static final Setting<Integer> NPROBES =
      declare(
          "nprobes",
          ValueType.between(1, 1 << 20),
          null,
          "The partitions of a vector index to look in. By default as many as the query needs.");
  public static final Setting<Integer> REFINE_FACTOR =
      declare(
          "refine_factor",
          ValueType.between(1, 1000),
          null,
          "How many times `k` candidates from a vector index get their true distance. By default as"
              + " many as the query needs.");
  public static final Setting<Boolean> PHRASE =
      declare(
          "phrase",
          ValueType.FLAG,
          false,
          "Finds only rows with all words of `query`, next to each other and in order.");

  public static final Setting<Integer> SLOP =
      declare(
          "slop",
          ValueType.between(0, 1_000_000),
          null,
          "Searches for a phrase, with up to this many other words between each two of its own.");

  public static final Setting<String> OPERATOR =
      declare(
          "operator",
          ValueType.oneOf("and", "or"),
          "or",
          "Whether a row must have all words of `query`, or any.");

  public static final Setting<Integer> FUZZINESS =
      declare(
          "fuzziness",
          ValueType.between(0, 2),
          0,
          "The letters that may be added, dropped or changed in each word of `query`.");

  public static final Setting<String> EXCLUDE =
      declare(
          "exclude",
          ValueType.TEXT,
          null,
          "Leaves out the rows that have any of these words in a searched column.");

  public static final Setting<List<String>> COLUMNS =
      declare(
          "columns",
          ValueType.NAMES,
          null,
          "The text columns to search. A row gets the best score of any of them.");

  public static final List<Setting<?>> ALL =
      List.of(
          QUERY_VECTOR,
          QUERY,
          K,
          OFFSET,
          MAX_DISTANCE,
          COLUMN,
          TEXT_COLUMN,
          FILTER,
          METRIC,
          EXACT,
          NPROBES,
          REFINE_FACTOR,
          PHRASE,
          SLOP,
          OPERATOR,
          FUZZINESS,
          EXCLUDE,
          COLUMNS);

  private SearchSettings() {}

  private static <T> Setting<T> declare(
      String key, ValueType<T> type, @Nullable T fallback, String help) {
    return Setting.of(key, Setting.Reach.CALL, Set.of(Use.READ), type, fallback, help);
  }
}
