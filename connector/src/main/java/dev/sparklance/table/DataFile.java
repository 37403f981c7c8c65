package dev.sparklance.table;

import java.io.Serializable;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/**
 * One of a fragment's files, which holds some columns of all its rows.
 *
 * @param name within the folder {@code data}
 * @param columnIndices where in the file each of the fields lies
 * @param bytes 0 if an old writer did not record the size
 * @param baseId the table that holds it, if that is the source of a clone or a branch
 * @param statistics what its writer found. A manifest has none.
 */
public record DataFile(
    String name,
    int[] fieldIds,
    int[] columnIndices,
    int majorVersion,
    int minorVersion,
    long bytes,
    @Nullable Integer baseId,
    @Nullable FileStatistics statistics)
    implements Serializable {

  public DataFile(
      String name,
      int[] fieldIds,
      int[] columnIndices,
      int majorVersion,
      int minorVersion,
      long bytes,
      @Nullable Integer baseId) {
    this(name, fieldIds, columnIndices, majorVersion, minorVersion, bytes, baseId, null);
  }

  public StoredFile stored() {
    return new StoredFile("data/" + name, baseId);
  }

  public DataFile withFields(int[] ids, int[] indices) {
    return new DataFile(name, ids, indices, majorVersion, minorVersion, bytes, baseId, statistics);
  }

  DataFile plus(FileStatistics more) {
    return new DataFile(
        name,
        fieldIds,
        columnIndices,
        majorVersion,
        minorVersion,
        bytes,
        baseId,
        statistics == null ? more : statistics.plus(more));
  }

  boolean holds(int fieldId) {
    return ArrayUtils.contains(fieldIds, fieldId);
  }
}
