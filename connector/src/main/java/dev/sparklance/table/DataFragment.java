package dev.sparklance.table;

import dev.sparklance.schema.Fields;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * A horizontal slice of a table: its data files, and which of their rows are deleted.
 *
 * @param storedRows the rows in its files, deleted ones included
 */
public record DataFragment(
    int id,
    long storedRows,
    List<DataFile> dataFiles,
    @Nullable DeletionFile deletions,
    RowLineage lineage)
    implements Serializable {
  /** What a data file lists in place of a field whose values are now in another file. */
  private static final int REPLACED_FIELD = -2;

  public long liveRows() {
    return storedRows - (deletions == null ? 0 : deletions.rows());
  }

  /** The size of its data files, or 0 if an old writer did not record it. */
  public long bytes() {
    long bytes = 0;
    for (DataFile file : dataFiles) {
      bytes += file.bytes();
    }
    return bytes;
  }

  /** The names of its data files. */
  public List<String> files() {
    return dataFiles.stream().map(DataFile::name).toList();
  }

  /**
   * The sizes of the files that lie in the table itself, not in one that it was cloned or branched
   * from.
   */
  public Map<String, Long> ownFileSizes() {
    return dataFiles.stream()
        .filter(file -> file.baseId() == null)
        .collect(Collectors.toMap(DataFile::name, DataFile::bytes));
  }

  /** The ids of the fields that its files hold. */
  public IntStream fieldIds() {
    return dataFiles.stream().flatMapToInt(file -> Arrays.stream(file.fieldIds()));
  }

  /** The name of the data file that holds a field, unless the field is NULL throughout. */
  public Optional<String> fileOf(int fieldId) {
    return dataFileOf(fieldId).map(DataFile::name);
  }

  public Optional<DataFile> dataFileOf(int fieldId) {
    for (DataFile file : dataFiles) {
      if (fieldId >= 0 && file.holds(fieldId)) {
        return Optional.of(file);
      }
    }
    return Optional.empty();
  }

  /** This fragment, which has just been written as one file, with more that is known of that. */
  public DataFragment withStatistics(FileStatistics more) {
    return withFiles(List.of(dataFiles.get(0).plus(more)));
  }

  /** Whether another version of this fragment keeps a column in the same files. */
  public boolean hasSameValues(Field column, DataFragment other) {
    return Fields.flatten(column)
        .map(Fields::id)
        .allMatch(field -> fileOf(field).equals(other.fileOf(field)));
  }

  /** The path of its deletion file, if it has one in the table itself. */
  public Optional<String> ownDeletionFile() {
    return deletionFile().filter(file -> file.baseId() == null).map(StoredFile::path);
  }

  public Optional<StoredFile> deletionFile() {
    return Optional.ofNullable(deletions).map(file -> file.stored(id));
  }

  public boolean hasSameDeletions(DataFragment other) {
    return Objects.equals(deletionId(), other.deletionId());
  }

  /** This fragment with one more file, of as many rows, whose fields replace any that it had. */
  public DataFragment withColumnsOf(DataFragment written) {
    Set<Integer> replaced = written.fieldIds().boxed().collect(Collectors.toSet());
    Stream<DataFile> kept =
        dataFiles.stream()
            .map(
                file ->
                    file.withFields(
                        Arrays.stream(file.fieldIds())
                            .map(field -> replaced.contains(field) ? REPLACED_FIELD : field)
                            .toArray(),
                        file.columnIndices()));
    return withFiles(Stream.concat(kept, written.dataFiles.stream()).toList());
  }

  public DataFragment withFiles(List<DataFile> others) {
    return new DataFragment(id, storedRows, others, deletions, lineage);
  }

  public DataFragment withId(int other) {
    return new DataFragment(other, storedRows, dataFiles, deletions, lineage);
  }

  public DataFragment withLineage(RowLineage other) {
    return new DataFragment(id, storedRows, dataFiles, deletions, other);
  }

  private @Nullable Long deletionId() {
    return deletions == null ? null : deletions.id();
  }

  public static long liveRows(Collection<DataFragment> fragments) {
    return fragments.stream().mapToLong(DataFragment::liveRows).sum();
  }

  public static int[] ids(Collection<DataFragment> fragments) {
    return fragments.stream().mapToInt(DataFragment::id).toArray();
  }

  /** The id of the fragment that holds the row at an address. */
  public static int idOf(long rowAddress) {
    return (int) (rowAddress >>> 32);
  }

  public static long address(int fragmentId, long offset) {
    return ((long) fragmentId << 32) + offset;
  }
}
