package dev.sparklance.engine.file;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.StoredFile;
import java.io.IOException;
import java.util.Optional;

/** Opens the data and deletion files that a version names, in whichever table holds them. */
public final class StoredFiles {
  private StoredFiles() {}

  /** Whether a file lies in a table. Other clients can also keep files in plain directories. */
  public static boolean canOpen(Snapshot snapshot, StoredFile file) {
    return holder(snapshot, file).isPresent();
  }

  public static Blob open(Snapshot snapshot, StoredFile file) throws IOException {
    TableRef holder = holder(snapshot, file).orElseThrow();
    return ExternalBlobs.open(holder.location().child(file.path()), holder.storage());
  }

  public static Optional<Location> locate(Snapshot snapshot, StoredFile file) {
    return holder(snapshot, file).map(table -> table.location().child(file.path()));
  }

  private static Optional<TableRef> holder(Snapshot snapshot, StoredFile file) {
    return file.baseId() == null
        ? Optional.of(snapshot.table())
        : snapshot.manifest().source(snapshot.table(), file.baseId());
  }
}
