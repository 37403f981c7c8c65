package dev.sparklance.engine.index;

import java.io.Serializable;

/**
 * What it takes for a text to match a query's words.
 *
 * @param allWords whether it must have all of them, which a phrase implies
 * @param fuzziness the edits by which its words may differ from them
 * @param phrase whether they must come in the query's order
 * @param slop the other words that may lie between each two of a phrase
 */
public record TextMatching(boolean allWords, int fuzziness, boolean phrase, int slop)
    implements Serializable {
  public static final TextMatching ANY_WORD = new TextMatching(false, 0, false, 0);
}
