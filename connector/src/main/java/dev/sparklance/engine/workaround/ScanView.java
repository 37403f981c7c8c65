package dev.sparklance.engine.workaround;

import dev.sparklance.engine.Datasets;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.format.FragmentMessages;
import dev.sparklance.engine.format.Manifest;
import dev.sparklance.engine.format.Protobuf;
import dev.sparklance.engine.scan.ScanRequest;
import dev.sparklance.schema.Fields;
import dev.sparklance.table.DataFile;
import java.io.IOException;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.lance.Dataset;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * A version as one scan needs lance-core to see it, through an edited copy of its manifest.
 *
 * @param withDeleted whether no row counts as deleted
 * @param withoutStableIds whether it seems to lack stable row ids, with which lance-core decodes
 *     all the rows before an offset
 * @param wholeFiles whether each file is fetched in one request, rather than each page in its own
 */
public record ScanView(boolean withDeleted, boolean withoutStableIds, boolean wholeFiles) {
  /**
   * A store sends this much in the time of the three requests, one after the other, that a file
   * takes otherwise.
   */
  private static final int WHOLE_FILE_BYTES = 8 << 20;

  /** lance-core may hold all the files of a scan at once. */
  private static final long MOST_WHOLE_BYTES = 256 << 20;

  public static ScanView of(Snapshot snapshot, ScanRequest request) {
    return new ScanView(
        request.withDeleted(),
        snapshot.capabilities().keepsRowIds()
            && request.limit().isPresent()
            && request.filter().keepsAll()
            && request.order().isEmpty()
            && snapshot.capabilities().canSkipRows(request.columns()),
        wantsWholeFiles(snapshot, request));
  }

  private static boolean wantsWholeFiles(Snapshot snapshot, ScanRequest request) {
    long stored =
        request.columns().stream()
            .filter(path -> path.size() == 1 && snapshot.schema().find(path).isPresent())
            .count();
    if (snapshot.table().location().isLocal()
        || !request.filter().keepsAll()
        || request.limit().isPresent()
        || stored < snapshot.schema().fields().size()
        || snapshot.schema().fields().stream().anyMatch(Fields::holdsBlob)) {
      return false;
    }
    LongSummaryStatistics bytes =
        request.fragments().stream()
            .flatMap(List::stream)
            .flatMap(id -> snapshot.metadata().fragment(id).dataFiles().stream())
            .mapToLong(DataFile::bytes)
            .summaryStatistics();
    return bytes.getCount() > 0
        && bytes.getMin() > 0
        && bytes.getMax() <= WHOLE_FILE_BYTES
        && bytes.getSum() <= MOST_WHOLE_BYTES;
  }

  public Dataset open(Snapshot snapshot, Datasets.Lease version) {
    if (wholeFiles) {
      return version.view(snapshot, this, this::edit, WHOLE_FILE_BYTES);
    }
    return withDeleted || withoutStableIds
        ? version.view(snapshot, this, this::edit)
        : version.dataset();
  }

  private UnknownFieldSet edit(UnknownFieldSet stored) throws IOException {
    UnknownFieldSet manifest =
        withDeleted
            ? FragmentMessages.replace(
                stored,
                FragmentMessages.of(stored).stream()
                    .map(
                        fragment ->
                            fragment.toBuilder().clearField(FragmentMessages.DELETION_FILE).build())
                    .toList())
            : stored;
    long flags = Protobuf.number(manifest, Manifest.READER_FLAGS);
    return withoutStableIds
        ? Protobuf.with(manifest, Manifest.READER_FLAGS, flags & ~Manifest.STABLE_ROW_IDS_FLAG)
        : manifest;
  }
}
