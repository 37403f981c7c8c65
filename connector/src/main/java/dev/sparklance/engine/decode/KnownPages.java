package dev.sparklance.engine.decode;

import dev.sparklance.engine.file.Blob;
import dev.sparklance.engine.file.ExternalBlobs;
import dev.sparklance.engine.format.FileFooter;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.StorageOptions;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.collections4.map.LRUMap;

/** The formats of the pages in the local files that this JVM has read lately. */
final class KnownPages {
  private static final int MOST_FILES = 20_000;

  /** Other clients choose their files' names, and may use one again. */
  private record FileKey(Path path, long size, FileTime modified) {}

  record Column(int index, Shape shape) {}

  private static final Map<FileKey, SoftReference<Map<Column, List<PageFormat>>>> FILES =
      new LRUMap<>(MOST_FILES);

  private KnownPages() {}

  /** The pages of at least these columns. One that only lance-core decodes has none. */
  static Map<Column, List<PageFormat>> of(Location file, Collection<Column> columns)
      throws IOException {
    BasicFileAttributes attributes =
        Files.readAttributes(file.localPath(), BasicFileAttributes.class);
    Map<Column, List<PageFormat>> known =
        remembered(new FileKey(file.localPath(), attributes.size(), attributes.lastModifiedTime()));
    if (!known.keySet().containsAll(columns)) {
      try (Blob bytes = ExternalBlobs.open(file, StorageOptions.NONE)) {
        FileFooter footer = FileFooter.read(bytes);
        for (Column column : columns) {
          if (!known.containsKey(column)) {
            known.put(column, parse(bytes, footer, column));
          }
        }
      }
    }
    return known;
  }

  private static List<PageFormat> parse(Blob file, FileFooter footer, Column column)
      throws IOException {
    List<PageFormat> pages = new ArrayList<>();
    try {
      for (FileFooter.Entry page : footer.pagesOf(column.index())) {
        pages.add(PageFormat.parse(file, page, column.shape()));
      }
    } catch (UnknownLayout e) {
      return List.of();
    }
    return List.copyOf(pages);
  }

  private static synchronized Map<Column, List<PageFormat>> remembered(FileKey file) {
    Map<Column, List<PageFormat>> known =
        Optional.ofNullable(FILES.get(file))
            .map(SoftReference::get)
            .orElseGet(ConcurrentHashMap::new);
    FILES.put(file, new SoftReference<>(known));
    return known;
  }
}
