package dev.sparklance.engine.index;

import java.io.Serializable;
import java.util.List;

/**
 * All that it takes to score some rows for a query.
 *
 * @param postings for each of the query's words
 */
public record WordCounts(TextRows rows, List<Postings> postings) implements Serializable {}
