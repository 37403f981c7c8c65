package dev.sparklance.engine;

import dev.sparklance.engine.format.RowVersions;
import dev.sparklance.engine.format.StoredFile;
import dev.sparklance.schema.Fields;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;
import org.lance.fragment.DeletionFileType;
import org.lance.fragment.RowIdMeta;

/** A horizontal slice of a table: its data files, and which of their rows are deleted. */
public record DataFragment(FragmentMetadata metadata) implements Serializable {
  /** What a data file lists in place of a field whose values are now in another file. */
  private static final int REPLACED_FIELD = -2;

  public int id() {
    return metadata.getId();
  }

  /** The rows in its files, deleted ones included. */
  public long storedRows() {
    return metadata.getPhysicalRows();
  }

  public long liveRows() {
    return metadata.getNumRows();
  }

  /** The size of its data files, or 0 if an old writer did not record it. */
  public long bytes() {
    return metadata.getFiles().stream()
        .mapToLong(file -> Objects.requireNonNullElse(file.getFileSizeBytes(), 0L))
        .sum();
  }

  /** The names of its data files. */
  public List<String> files() {
    return metadata.getFiles().stream().map(DataFile::getPath).toList();
  }

  /**
   * The sizes of the files that lie in the table itself, not in one that it was cloned or branched
   * from.
   */
  public Map<String, Long> ownFileSizes() {
    return metadata.getFiles().stream()
        .filter(file -> file.getBaseId().isEmpty())
        .collect(
            Collectors.toMap(
                DataFile::getPath,
                file -> Objects.requireNonNullElse(file.getFileSizeBytes(), 0L)));
  }

  /** The ids of the fields that its files hold. */
  public IntStream fieldIds() {
    return metadata.getFiles().stream().flatMapToInt(file -> Arrays.stream(file.getFields()));
  }

  /** The name of the data file that holds a field, unless the field is NULL throughout. */
  public Optional<String> fileOf(int fieldId) {
    return fieldId < 0
        ? Optional.empty()
        : metadata.getFiles().stream()
            .filter(file -> Arrays.stream(file.getFields()).anyMatch(id -> id == fieldId))
            .map(DataFile::getPath)
            .findFirst();
  }

  /** Whether another version of this fragment keeps a column in the same files. */
  public boolean hasSameValues(Field column, DataFragment other) {
    return Fields.flatten(column)
        .map(Fields::id)
        .allMatch(id -> fileOf(id).equals(other.fileOf(id)));
  }

  /** The path of its deletion file, if it has one in the table itself. */
  public Optional<String> ownDeletionFile() {
    return deletionFile().filter(file -> file.baseId() == null).map(StoredFile::path);
  }

  public Optional<StoredFile> deletionFile() {
    return Optional.ofNullable(metadata.getDeletionFile())
        .map(
            file ->
                new StoredFile(
                    "_deletions/%s-%s-%s.%s"
                        .formatted(
                            id(),
                            file.getReadVersion(),
                            Long.toUnsignedString(file.getId()),
                            file.getFileType() == DeletionFileType.BITMAP ? "bin" : "arrow"),
                    file.getBaseId().orElse(null)));
  }

  public boolean hasSameDeletions(DataFragment other) {
    return Objects.equals(deletionId(), other.deletionId());
  }

  /** This fragment with one more file, of as many rows, whose fields replace any that it had. */
  public DataFragment withColumnsOf(DataFragment written) {
    Set<Integer> replaced = written.fieldIds().boxed().collect(Collectors.toSet());
    List<DataFile> files = new ArrayList<>();
    for (DataFile file : metadata.getFiles()) {
      int[] fields =
          Arrays.stream(file.getFields())
              .map(id -> replaced.contains(id) ? REPLACED_FIELD : id)
              .toArray();
      files.add(
          new DataFile(
              file.getPath(),
              fields,
              file.getColumnIndices(),
              file.getFileMajorVersion(),
              file.getFileMinorVersion(),
              file.getFileSizeBytes(),
              file.getBaseId().orElse(null)));
    }
    files.addAll(written.metadata.getFiles());
    return new DataFragment(
        new FragmentMetadata(
            id(),
            files,
            storedRows(),
            metadata.getDeletionFile(),
            metadata.getRowIdMeta(),
            metadata.getCreatedAtVersionMeta(),
            metadata.getLastUpdatedAtVersionMeta()));
  }

  /** This fragment with all its rows marked as updated in a version, if Lance keeps such marks. */
  public DataFragment updatedIn(long version) {
    return metadata.getRowIdMeta() == null
        ? this
        : new DataFragment(
            new FragmentMetadata(
                id(),
                metadata.getFiles(),
                storedRows(),
                metadata.getDeletionFile(),
                metadata.getRowIdMeta(),
                metadata.getCreatedAtVersionMeta(),
                RowVersions.uniform(storedRows(), version)));
  }

  /** New fragments, with the stable ids that their rows had before they were rewritten. */
  public static List<DataFragment> withRowIds(List<DataFragment> written, LongStream rowIds) {
    PrimitiveIterator.OfLong ids = rowIds.iterator();
    return written.stream()
        .map(
            fragment ->
                fragment.withRowIdMeta(
                    RowIdMeta.fromRowIds(
                        LongStream.generate(ids::nextLong).limit(fragment.storedRows()).toArray())))
        .toList();
  }

  /** This new fragment, with its rows left to get new ids at the commit. */
  public DataFragment withoutRowIds() {
    return withRowIdMeta(null);
  }

  private DataFragment withRowIdMeta(@Nullable RowIdMeta rowIds) {
    return new DataFragment(
        new FragmentMetadata(id(), metadata.getFiles(), storedRows(), null, rowIds));
  }

  private @Nullable Long deletionId() {
    return metadata.getDeletionFile() == null ? null : metadata.getDeletionFile().getId();
  }

  public static long liveRows(Collection<DataFragment> fragments) {
    return fragments.stream().mapToLong(DataFragment::liveRows).sum();
  }

  public static List<FragmentMetadata> metadata(Collection<DataFragment> fragments) {
    return fragments.stream()
        .map(DataFragment::metadata)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /** The id of the fragment that holds the row at an address. */
  public static int idOf(long rowAddress) {
    return (int) (rowAddress >>> 32);
  }

  public static long address(int fragmentId, long offset) {
    return ((long) fragmentId << 32) + offset;
  }
}
