package dev.sparklance.engine.index;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.workaround.StaleEntries;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.file.LanceFileReader;
import org.lance.file.LanceFileWriter;

/**
 * Makes the files of a text or a bitmap index parts of a new segment, so that only new rows are
 * read. With two segments, lance-core's optimize aborts on a bitmap, and its full-text search of
 * chosen fragments misses rows.
 */
public record AdoptedFiles(IndexEntry index, UUID segment) {
  /** Lance numbers a part by the address of its first fragment, which leaves this free. */
  private static final String PART = "part_1_";

  private static final String BITMAPS = "bitmap_page_lookup.lance";

  /** Each refresh adds parts to a text index, and a search looks in all of them. */
  private static final int MOST_SMALL_TEXT_PARTS = 64;

  private static final int ROWS_PER_FULL_TEXT_PART = 100_000;

  private static final int BATCH_ROWS = 1024;

  /** Returns false if the index must be built anew. */
  public boolean adopt() {
    Snapshot snapshot = index.snapshot();
    return snapshot.attempt(
        "read an index of",
        () -> {
          Map<String, String> names = index.isText() ? textNames() : bitmapNames();
          Optional<Location> folder =
              IndexFiles.find(
                  snapshot, index.segments().get(0), index.isText() ? TextPart.METADATA : BITMAPS);
          if (names.isEmpty() || folder.isEmpty()) {
            return false;
          }
          for (Map.Entry<String, String> name : names.entrySet()) {
            copy(
                folder.get().child(name.getKey()),
                IndexFiles.folder(snapshot.table(), segment).child(name.getValue()));
          }
          return true;
        });
  }

  /** The merge needs sorted keys, which other clients do not all write. */
  private Map<String, String> bitmapNames() {
    return StaleEntries.isOurs(index.segments().get(0))
        ? Map.of(BITMAPS, PART + BITMAPS)
        : Map.of();
  }

  private Map<String, String> textNames() {
    List<TextPart> parts = TextIndex.open(index).map(TextIndex::parts).orElse(List.of());
    if (parts.isEmpty()
        || parts.size()
            > MOST_SMALL_TEXT_PARTS
                + DataFragment.liveRows(index.covered()) / ROWS_PER_FULL_TEXT_PART) {
      return Map.of();
    }
    Map<String, String> names = new HashMap<>(Map.of(TextPart.METADATA, PART + TextPart.METADATA));
    parts.stream().flatMap(TextPart::fileNames).forEach(name -> names.put(name, name));
    return names;
  }

  /** lance-core has no call that copies an object, so one on a store is read and written. */
  private void copy(Location from, Location to) throws Exception {
    TableRef table = index.snapshot().table();
    if (to.isLocal() && table.location().contains(from)) {
      Files.createDirectories(to.localPath().getParent());
      Files.createLink(to.localPath(), from.localPath());
      // A cleanup takes an old file that no version names for a failed write's.
      Files.setLastModifiedTime(to.localPath(), FileTime.from(Instant.now()));
      return;
    }
    try (LanceFileReader source = Batches.openFile(table, from);
        ArrowReader batches = source.readAll(null, null, BATCH_ROWS);
        LanceFileWriter target = IndexFiles.writer(table, to)) {
      IndexFiles.writeNoRows(target, batches.getVectorSchemaRoot().getSchema());
      while (batches.loadNextBatch()) {
        target.write(batches.getVectorSchemaRoot());
      }
      target.addSchemaMetadata(new HashMap<>(source.schema().getCustomMetadata()));
    }
  }
}
