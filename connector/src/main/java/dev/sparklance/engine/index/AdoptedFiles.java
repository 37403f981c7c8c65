package dev.sparklance.engine.index;

import dev.sparklance.engine.directory.TableFiles;
import dev.sparklance.engine.workaround.StaleEntries;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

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

  /** Returns false if the index must be built anew. */
  public boolean adopt() {
    TableRef table = index.snapshot().table();
    return index
        .snapshot()
        .attempt(
            "read an index of",
            () -> {
              Optional<TableFiles> opened = TableFiles.open(table);
              if (opened.isEmpty()) {
                return false;
              }
              try (TableFiles files = opened.get()) {
                String folder = "_indices/" + index.segments().get(0).id();
                Map<String, String> names =
                    index.isText()
                        ? textNames(files.names(folder))
                        : bitmapNames(files.names(folder));
                for (Map.Entry<String, String> name : names.entrySet()) {
                  files.copy(
                      folder + "/" + name.getKey(),
                      IndexFiles.folder(table, segment).child(name.getValue()));
                }
                return !names.isEmpty();
              }
            });
  }

  /** The merge needs sorted keys, which other clients do not all write. */
  private Map<String, String> bitmapNames(List<String> files) {
    return StaleEntries.isOurs(index.segments().get(0)) && files.contains(BITMAPS)
        ? Map.of(BITMAPS, PART + BITMAPS)
        : Map.of();
  }

  private Map<String, String> textNames(List<String> files) {
    Map<String, String> names = new HashMap<>();
    files.stream()
        .filter(name -> name.matches("part_\\d+_(tokens|invert|docs)\\.lance"))
        .forEach(name -> names.put(name, name));
    long parts = names.keySet().stream().filter(name -> name.endsWith("docs.lance")).count();
    if (parts == 0
        || parts
            > MOST_SMALL_TEXT_PARTS
                + DataFragment.liveRows(index.covered()) / ROWS_PER_FULL_TEXT_PART
        || TextIndex.open(index).isEmpty()) {
      return Map.of();
    }
    names.put(TextPart.METADATA, PART + TextPart.METADATA);
    return names;
  }
}
