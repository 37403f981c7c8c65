package dev.sparklance.table;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The file that lists a fragment's deleted rows.
 *
 * @param rows how many it lists, or 0 if an old writer did not record that
 * @param baseId the table that holds it, if that is the source of a clone or a branch
 */
public record DeletionFile(
    long id, long readVersion, long rows, boolean isBitmap, @Nullable Integer baseId)
    implements Serializable {
  public StoredFile stored(int fragmentId) {
    return new StoredFile(
        "_deletions/%s-%s-%s.%s"
            .formatted(
                fragmentId, readVersion, Long.toUnsignedString(id), isBitmap ? "bin" : "arrow"),
        baseId);
  }
}
