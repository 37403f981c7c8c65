package dev.sparklance.search;

import dev.sparklance.engine.index.Postings;
import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.engine.index.TextQuery;
import dev.sparklance.engine.index.WordCounts;
import java.io.Serializable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * The counts that BM25 weighs a query's words by. Those of any sets of rows add up.
 *
 * @param rows the rows that have words
 * @param words the words in all of those rows
 * @param rowsWith for each of the query's words, the rows that have it
 */
record Bm25(long rows, long words, long[] rowsWith) implements Serializable {
  private static final double K1 = 1.2;
  private static final double B = 0.75;

  /** The number of texts whose scores are summed at a time. */
  private static final int WINDOW = 4096;

  static Bm25 ofNoRows(TextQuery query) {
    return new Bm25(0, 0, new long[query.words().size()]);
  }

  static Bm25 of(WordCounts counts) {
    return new Bm25(
        counts.rows().count(),
        counts.rows().words(),
        counts.postings().stream().mapToLong(counts.rows()::countAmong).toArray());
  }

  Bm25 plus(Bm25 other) {
    return new Bm25(
        rows + other.rows,
        words + other.words,
        IntStream.range(0, rowsWith.length)
            .mapToLong(word -> rowsWith[word] + other.rowsWith[word])
            .toArray());
  }

  /** Whether any row has enough of the words to match. */
  boolean mayMatch(TextQuery query) {
    return Arrays.stream(rowsWith).filter(count -> count > 0).count() >= wordsNeeded(query);
  }

  /** Scores the rows that have any of the words, or all if the query wants that. */
  void score(TextQuery query, WordCounts counts, Consumer<SearchHit> hits) {
    Postings.Cursor[] cursors =
        counts.postings().stream().map(Postings::cursor).toArray(Postings.Cursor[]::new);
    double[] weights = Arrays.stream(rowsWith).mapToDouble(this::weight).toArray();
    double meanLength = (double) words / rows;
    int[] lengths = counts.rows().lengths();
    int needed = wordsNeeded(query);
    double[] scores = new double[WINDOW];
    int[] wordsFound = new int[WINDOW];
    BitSet touched = new BitSet(WINDOW);
    for (int start = first(cursors); start != Postings.END; start = first(cursors)) {
      int end = (int) Math.min(Postings.END, (long) start + WINDOW);
      for (int word = 0; word < cursors.length; word++) {
        for (Postings.Cursor at = cursors[word]; at.text() < end; at.next()) {
          int slot = at.text() - start;
          double damping = K1 * (1 - B + B * lengths[at.text()] / meanLength);
          scores[slot] += weights[word] * at.count() / (at.count() + damping);
          wordsFound[slot]++;
          touched.set(slot);
        }
      }
      for (int slot = touched.nextSetBit(0); slot >= 0; slot = touched.nextSetBit(slot + 1)) {
        if (wordsFound[slot] >= needed && lengths[start + slot] > 0) {
          hits.accept(new SearchHit(counts.rows().rowId(start + slot), (float) scores[slot]));
        }
        scores[slot] = 0;
        wordsFound[slot] = 0;
      }
      touched.clear();
    }
  }

  private double weight(long rowsWithWord) {
    return (K1 + 1) * StrictMath.log1p((rows - rowsWithWord + 0.5) / (rowsWithWord + 0.5));
  }

  private static int wordsNeeded(TextQuery query) {
    return query.matching().allWords() ? query.words().size() : 1;
  }

  private static int first(Postings.Cursor[] cursors) {
    return Arrays.stream(cursors).mapToInt(Postings.Cursor::text).min().orElse(Postings.END);
  }
}
