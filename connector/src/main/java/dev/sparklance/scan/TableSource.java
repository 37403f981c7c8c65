package dev.sparklance.scan;

import java.util.Map;

/** A table that a statement has named, for the features that work on one. */
public interface TableSource {
  /** The table as the query being planned finds it, under a call's options. */
  TableState state(Map<String, String> callOptions);

  /** Like {@link #state}, for a statement that changes the table. It refuses a past version. */
  TableState writableState(Map<String, String> callOptions);
}
