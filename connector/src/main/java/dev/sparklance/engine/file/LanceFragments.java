package dev.sparklance.engine.file;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.table.DataFile;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.DeletionFile;
import dev.sparklance.table.RowLineage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.lance.Fragment;
import org.lance.FragmentMetadata;
import org.lance.fragment.DeletionFileType;
import org.lance.fragment.RowIdMeta;
import org.lance.fragment.VersionMeta;
import org.roaringbitmap.RoaringBitmap;

/**
 * Converts fragments to the form in which lance-core takes them, and from the one that it gives.
 */
public final class LanceFragments {
  private static final ObjectMapper JSON = new ObjectMapper();

  private LanceFragments() {}

  /** A fragment that lance-core has just written. */
  public static DataFragment ofWritten(FragmentMetadata written) {
    List<DataFile> files =
        written.getFiles().stream()
            .map(
                file ->
                    new DataFile(
                        file.getPath(),
                        file.getFields(),
                        file.getColumnIndices(),
                        file.getFileMajorVersion(),
                        file.getFileMinorVersion(),
                        Objects.requireNonNullElse(file.getFileSizeBytes(), 0L),
                        null))
            .toList();
    return new DataFragment(
        written.getId(), written.getPhysicalRows(), files, null, RowLineage.NONE);
  }

  /** Writes a deletion file that also lists these offsets. Nothing if no row is left. */
  public static Optional<DataFragment> deleteRows(
      Snapshot snapshot, DataFragment fragment, RoaringBitmap offsets) {
    return snapshot
        .call(
            "delete rows from",
            dataset ->
                Optional.ofNullable(
                    new Fragment(dataset, toLance(fragment))
                        .deleteRows(offsets.stream().boxed().toList())))
        .map(FragmentMetadata::getDeletionFile)
        .map(
            file ->
                new DeletionFile(
                    file.getId(),
                    file.getReadVersion(),
                    file.getNumDeletedRows(),
                    file.getFileType() == DeletionFileType.BITMAP,
                    file.getBaseId().orElse(null)))
        .map(
            file ->
                new DataFragment(
                    fragment.id(),
                    fragment.storedRows(),
                    fragment.dataFiles(),
                    file,
                    fragment.lineage()));
  }

  /** New fragments, with the stable ids that their rows had before they were rewritten. */
  public static List<DataFragment> withRowIds(List<DataFragment> written, LongStream rowIds) {
    PrimitiveIterator.OfLong ids = rowIds.iterator();
    return written.stream()
        .map(
            fragment ->
                fragment.withLineage(
                    new RowLineage(
                        sequenceOf(
                            LongStream.generate(ids::nextLong)
                                .limit(fragment.storedRows())
                                .toArray()),
                        null,
                        null)))
        .toList();
  }

  public static List<FragmentMetadata> toLance(Collection<DataFragment> fragments) {
    return fragments.stream()
        .map(LanceFragments::toLance)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private static FragmentMetadata toLance(DataFragment fragment) {
    DeletionFile deletions = fragment.deletions();
    RowLineage lineage = fragment.lineage();
    return new FragmentMetadata(
        fragment.id(),
        fragment.dataFiles().stream().map(LanceFragments::toLance).toList(),
        fragment.storedRows(),
        deletions == null
            ? null
            : new org.lance.fragment.DeletionFile(
                deletions.id(),
                deletions.readVersion(),
                deletions.rows() == 0 ? null : deletions.rows(),
                deletions.isBitmap() ? DeletionFileType.BITMAP : DeletionFileType.ARRAY,
                deletions.baseId()),
        lineage.rowIds() == null ? null : new RowIdMeta(json("Inline", lineage.rowIds())),
        lineage.createdAt() == null ? null : new VersionMeta(json("inline", lineage.createdAt())),
        lineage.updatedAt() == null ? null : new VersionMeta(json("inline", lineage.updatedAt())));
  }

  private static org.lance.fragment.DataFile toLance(DataFile file) {
    return new org.lance.fragment.DataFile(
        file.name(),
        file.fieldIds(),
        file.columnIndices(),
        file.majorVersion(),
        file.minorVersion(),
        file.bytes() == 0 ? null : file.bytes(),
        file.baseId());
  }

  private static byte[] sequenceOf(long[] rowIds) {
    try {
      return JSON.readerFor(byte[].class)
          .at("/Inline")
          .readValue(RowIdMeta.fromRowIds(rowIds).getMetadata());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** lance-core passes a sequence as JSON, with a number for each of its bytes. */
  private static String json(String key, byte[] sequence) {
    return IntStream.range(0, sequence.length)
        .mapToObj(i -> Integer.toString(Byte.toUnsignedInt(sequence[i])))
        .collect(Collectors.joining(",", "{\"" + key + "\":[", "]}"));
  }
}
