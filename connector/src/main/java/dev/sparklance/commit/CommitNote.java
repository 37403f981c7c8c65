package dev.sparklance.commit;

import dev.sparklance.engine.ref.History;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/**
 * What we record in a transaction, for the history and for concurrent writers.
 *
 * @param operation the statement, in lower case
 * @param marks further properties of the transaction
 */
public record CommitNote(
    String operation, long inserted, long updated, long deleted, Map<String, String> marks) {
  public static final String OPERATION = "spark.operation";
  public static final String INSERTED = "spark.rows_inserted";
  public static final String UPDATED = "spark.rows_updated";
  public static final String DELETED = "spark.rows_deleted";
  public static final String ATTEMPTS = "spark.commit_attempts";
  public static final String LABEL = "spark.commit_label";

  public CommitNote(String operation, long inserted, long updated, long deleted) {
    this(operation, inserted, updated, deleted, Map.of());
  }

  public CommitNote with(Map<String, String> marks) {
    return new CommitNote(operation, inserted, updated, deleted, marks);
  }

  /** The note of a commit that changes no row. */
  public static CommitNote of(String operation) {
    return new CommitNote(operation, 0, 0, 0);
  }

  /** What made a version: our name for it, or else Lance's, in lower case. */
  public static String operation(History.Origin origin) {
    return origin
        .properties()
        .getOrDefault(
            OPERATION,
            origin.operation().replaceAll("(?<=.)(?=[A-Z])", "_").toLowerCase(Locale.ROOT));
  }

  Map<String, String> properties(int attempts, Options options) {
    Map<String, String> properties = new HashMap<>(marks);
    properties.put(OPERATION, operation);
    properties.put(INSERTED, Long.toString(inserted));
    properties.put(UPDATED, Long.toString(updated));
    properties.put(DELETED, Long.toString(deleted));
    properties.put(ATTEMPTS, Integer.toString(attempts));
    options.find(Settings.COMMIT_LABEL).ifPresent(label -> properties.put(LABEL, label));
    return properties;
  }
}
