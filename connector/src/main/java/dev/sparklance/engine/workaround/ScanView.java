package dev.sparklance.engine.workaround;

import dev.sparklance.engine.Datasets;
import dev.sparklance.engine.Native;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.format.ManifestFile;
import dev.sparklance.engine.format.Protobuf;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.scan.ScanRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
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
  private static final int MANIFEST_FRAGMENTS = 2;
  private static final int MANIFEST_READER_FLAGS = 9;
  private static final int FRAGMENT_DELETION_FILE = 3;
  private static final long STABLE_ROW_IDS = 2;

  public static ScanView of(Snapshot snapshot, ScanRequest request) {
    return new ScanView(
        request.withDeleted(),
        snapshot.hasStableRowIds()
            && request.limit().isPresent()
            && request.filter().isEmpty()
            && request.order().isEmpty()
            && Batches.canSkipRows(snapshot, request.columns()));
  }

  public Dataset open(Snapshot snapshot, Datasets.Lease version) {
    return withDeleted || withoutStableIds
        ? version.view(snapshot, this, () -> manifest(snapshot))
        : version.dataset();
  }

  private ByteBuffer manifest(Snapshot snapshot) throws IOException {
    try (ManifestFile file = ManifestFile.open(snapshot.table(), snapshot.version())) {
      UnknownFieldSet manifest = file.manifest();
      if (withDeleted) {
        UnknownFieldSet.Field.Builder fragments = UnknownFieldSet.Field.newBuilder();
        for (UnknownFieldSet fragment : Protobuf.children(manifest, MANIFEST_FRAGMENTS)) {
          fragments.addLengthDelimited(
              fragment.toBuilder().clearField(FRAGMENT_DELETION_FILE).build().toByteString());
        }
        manifest = manifest.toBuilder().addField(MANIFEST_FRAGMENTS, fragments.build()).build();
      }
      if (withoutStableIds) {
        long flags = Protobuf.number(manifest, MANIFEST_READER_FLAGS);
        manifest = Protobuf.with(manifest, MANIFEST_READER_FLAGS, flags & ~STABLE_ROW_IDS);
      }
      return Native.direct(manifest.toByteArray());
    }
  }
}
