package dev.sparklance.engine.decode;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.StoredFiles;
import dev.sparklance.storage.Location;
import dev.sparklance.table.DataFile;
import dev.sparklance.table.DataFragment;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Decodes flat columns of local files by Lance's specification, on the caller's thread. lance-core
 * spends about a millisecond on each file and several threads on each batch, decodes every narrow
 * column before it filters, and spells dictionaries out.
 */
public final class FragmentDecoder implements AutoCloseable {
  private static final Set<Integer> MINOR_VERSIONS = Set.of(1, 2);

  /**
   * What each column reads at once, unless there are so many that together they would take more
   * than the second figure.
   */
  private static final int READ_AHEAD = 128 << 10;

  private static final int ALL_READ_AHEAD = 8 << 20;

  /** Where a column's values are in one fragment. One that is older than the column has no file. */
  private record Source(@Nullable Path file, List<PageFormat> pages) {}

  private final Snapshot snapshot;
  private final Map<Integer, ColumnDecoder> columns = new LinkedHashMap<>();
  private final Map<Path, FileChannel> files = new HashMap<>();

  /** {@code shapes} are those of the fields to read, by their ids. */
  public FragmentDecoder(Snapshot snapshot, Map<Integer, Shape> shapes, int batchRows) {
    this.snapshot = snapshot;
    int readAhead = Math.min(READ_AHEAD, ALL_READ_AHEAD / Math.max(1, shapes.size()));
    shapes.forEach((id, shape) -> columns.put(id, new ColumnDecoder(shape, batchRows, readAhead)));
  }

  public ColumnDecoder column(int fieldId) {
    return Objects.requireNonNull(columns.get(fieldId));
  }

  /** Moves to the start of a fragment. False if lance-core must read that one. */
  public boolean start(DataFragment fragment) {
    try {
      close();
      Map<ColumnDecoder, Source> sources = new HashMap<>();
      for (DataFile file : fragment.dataFiles()) {
        addSources(file, fragment.storedRows(), sources);
      }
      Source absent =
          new Source(null, List.of(ConstantPage.ofNulls(Math.toIntExact(fragment.storedRows()))));
      for (ColumnDecoder column : columns.values()) {
        Source source = sources.getOrDefault(column, absent);
        column.start(source.file() == null ? null : open(source.file()), source.pages());
      }
      return true;
    } catch (IOException | RuntimeException e) {
      // If the file is missing or damaged, lance-core will say so.
      LoggerFactory.getLogger(FragmentDecoder.class)
          .debug("Fragment {} of {} is left to lance-core", fragment.id(), snapshot, e);
      return false;
    }
  }

  /**
   * Moves each column on to the page that holds a row, and returns where the first of those ends.
   */
  public int seek(int row) {
    int end = Integer.MAX_VALUE;
    for (ColumnDecoder column : columns.values()) {
      end = Math.min(end, column.seek(row));
    }
    return end;
  }

  @Override
  public void close() {
    files.values().forEach(IOUtils::closeQuietly);
    files.clear();
  }

  private void addSources(DataFile file, long rows, Map<ColumnDecoder, Source> sources)
      throws IOException {
    Map<ColumnDecoder, KnownPages.Column> held = new HashMap<>();
    for (int i = 0; i < file.fieldIds().length; i++) {
      ColumnDecoder column = columns.get(file.fieldIds()[i]);
      if (column != null) {
        held.put(column, new KnownPages.Column(file.columnIndices()[i], column.shape));
      }
    }
    if (held.isEmpty()) {
      return;
    }
    UnknownLayout.unless(
        file.majorVersion() == 2
            && MINOR_VERSIONS.contains(file.minorVersion())
            && held.values().stream().allMatch(column -> column.index() >= 0));
    Location location =
        StoredFiles.locate(snapshot, file.stored())
            .filter(Location::isLocal)
            .orElseThrow(UnknownLayout::new);
    Map<KnownPages.Column, List<PageFormat>> known = KnownPages.of(location, held.values());
    for (Map.Entry<ColumnDecoder, KnownPages.Column> column : held.entrySet()) {
      List<PageFormat> pages = known.getOrDefault(column.getValue(), List.of());
      long listed = 0;
      for (PageFormat page : pages) {
        listed += page.rows();
      }
      UnknownLayout.unless(
          listed == rows
              && sources.put(column.getKey(), new Source(location.localPath(), pages)) == null);
    }
  }

  private FileChannel open(Path file) throws IOException {
    FileChannel channel = files.get(file);
    if (channel == null) {
      channel = FileChannel.open(file);
      files.put(file, channel);
    }
    return channel;
  }
}
