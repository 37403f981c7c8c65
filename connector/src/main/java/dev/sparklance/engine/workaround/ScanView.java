package dev.sparklance.engine.workaround;

import dev.sparklance.engine.Datasets;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.format.FragmentMessages;
import dev.sparklance.engine.format.Manifest;
import dev.sparklance.engine.format.Protobuf;
import dev.sparklance.engine.scan.ScanRequest;
import java.io.IOException;
import org.lance.Dataset;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * A version as one scan needs lance-core to see it, through an edited copy of its manifest.
 *
 * @param withDeleted whether no row counts as deleted
 * @param withoutStableIds whether it seems to lack stable row ids, with which lance-core decodes
 *     all the rows before an offset
 */
public record ScanView(boolean withDeleted, boolean withoutStableIds) {

  public static ScanView of(Snapshot snapshot, ScanRequest request) {
    return new ScanView(
        request.withDeleted(),
        snapshot.capabilities().keepsRowIds()
            && request.limit().isPresent()
            && request.filter().keepsAll()
            && request.order().isEmpty()
            && snapshot.capabilities().canSkipRows(request.columns()));
  }

  public Dataset open(Snapshot snapshot, Datasets.Lease version) {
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
