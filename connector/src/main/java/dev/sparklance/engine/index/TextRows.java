package dev.sparklance.engine.index;

import java.io.Serializable;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The row and the length in words of each text in a part of a full-text index, by the text's
 * number. A text counts for nothing if its length is 0, as it is for a row that is gone.
 *
 * @param runStarts the first texts of the runs whose row ids are consecutive
 * @param runRowIds the first row id of each run
 * @param count the texts that have words
 * @param words the sum of all lengths
 */
public record TextRows(int[] lengths, int[] runStarts, long[] runRowIds, int count, long words)
    implements Serializable {

  public long rowId(int text) {
    int found = Arrays.binarySearch(runStarts, text);
    int run = found >= 0 ? found : -found - 2;
    return runRowIds[run] + text - runStarts[run];
  }

  /** How many of the texts that count hold a word. */
  public int countAmong(Postings postings) {
    if (count == lengths.length) {
      return postings.size();
    }
    int found = 0;
    for (Postings.Cursor at = postings.cursor(); at.text() != Postings.END; at.next()) {
      found += lengths[at.text()] > 0 ? 1 : 0;
    }
    return found;
  }

  /** Takes the texts in the order of their numbers. */
  static final class Builder {
    private final int[] lengths;
    private final IntStream.Builder runStarts = IntStream.builder();
    private final LongStream.Builder runRowIds = LongStream.builder();
    private int text;
    private long runOffset;
    private int count;
    private long words;

    Builder(int size) {
      lengths = new int[size];
    }

    void add(long rowId, int length) {
      if (length > 0) {
        if (count == 0 || rowId - text != runOffset) {
          runStarts.add(text);
          runRowIds.add(rowId);
          runOffset = rowId - text;
        }
        count++;
        words += length;
      }
      lengths[text++] = length;
    }

    TextRows build() {
      return new TextRows(
          lengths, runStarts.build().toArray(), runRowIds.build().toArray(), count, words);
    }
  }
}
