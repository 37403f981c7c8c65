package dev.sparklance.table;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What a table with stable row ids records for each row of a fragment: its id, and the versions
 * that created and last updated it. Each is a sequence in Lance's encoding. Lance fills in the
 * missing ones of a new fragment when it is committed.
 */
public record RowLineage(
    byte @Nullable [] rowIds, byte @Nullable [] createdAt, byte @Nullable [] updatedAt)
    implements Serializable {
  public static final RowLineage NONE = new RowLineage(null, null, null);
}
