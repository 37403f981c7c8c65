package dev.sparklance.engine.format;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.Blob;
import dev.sparklance.engine.file.ExternalBlobs;
import dev.sparklance.storage.TableRef;
import java.io.IOException;
import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A data or deletion file that a version names.
 *
 * @param path within the table that holds it
 * @param baseId which table that is, if it is the source of a clone or a branch
 */
public record StoredFile(String path, @Nullable Integer baseId) implements Serializable {
  /** Whether the file lies in a table. Other clients can also keep files in plain directories. */
  public boolean isInATable(Snapshot snapshot) {
    return holder(snapshot).isPresent();
  }

  Blob open(Snapshot snapshot) throws IOException {
    TableRef holder = holder(snapshot).orElseThrow();
    return ExternalBlobs.open(holder.location().child(path), holder.storage());
  }

  private Optional<TableRef> holder(Snapshot snapshot) {
    TableRef table = snapshot.table();
    return baseId == null
        ? Optional.of(table)
        : snapshot
            .remember(
                StoredFile.class, "open", unused -> StoredManifest.parse(table, snapshot.version()))
            .source(table, baseId);
  }
}
