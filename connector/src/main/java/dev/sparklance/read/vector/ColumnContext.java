package dev.sparklance.read.vector;

import dev.sparklance.engine.TableRef;
import org.apache.arrow.vector.dictionary.DictionaryProvider;

/** Which column is being read, and how. */
public record ColumnContext(
    TableRef table, String column, boolean truncatesNanos, DictionaryProvider dictionaries) {
  ColumnContext child(String name) {
    return new ColumnContext(table, column + "." + name, truncatesNanos, dictionaries);
  }

  IllegalArgumentException refusal(String value, String why) {
    return table.refusal("column '%s' holds %s, but %s.".formatted(column, value, why));
  }
}
