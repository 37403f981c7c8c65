package dev.sparklance.search;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A row of a search's result, with the values of the columns that the search adds to it. */
record ScoredRow(long rowId, @Nullable Object[] values) implements Serializable {}
