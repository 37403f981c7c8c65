package dev.sparklance.engine.workaround;

import dev.sparklance.engine.directory.TableFiles;
import dev.sparklance.storage.Location;
import dev.sparklance.table.DataFragment;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives new local files the mode that the umask asks for. lance-core 7 writes them as temporary
 * files, which only their owner may read, and renames them.
 */
public final class FileModes {
  private static final Logger LOG = LoggerFactory.getLogger(FileModes.class);
  private static final Set<PosixFilePermission> TEMPORARY =
      PosixFilePermissions.fromString("rw-------");

  private FileModes() {}

  /** {@code paths} are files, or folders that are new as a whole, within {@code directory}. */
  public static void followUmask(Location directory, Collection<String> paths) {
    if (!directory.isLocal()) {
      return;
    }
    try {
      Set<PosixFilePermission> mode = modeOfNewFile(directory.localPath());
      for (String path : paths) {
        change(directory.localPath().resolve(path).toFile(), mode);
      }
    } catch (IOException | UnsupportedOperationException e) {
      LOG.debug("Cannot tell the mode of a new file in {}", directory, e);
    }
  }

  /** The paths of these fragments' data files and blobs, within their table. */
  public static List<String> pathsOf(Collection<DataFragment> written) {
    return written.stream()
        .flatMap(fragment -> fragment.files().stream())
        .map(name -> "data/" + name)
        .flatMap(TableFiles::withBlobFolder)
        .toList();
  }

  /** Java cannot ask for the umask, and a directory's default ACL would overrule it. */
  private static Set<PosixFilePermission> modeOfNewFile(Path directory) throws IOException {
    Path probe = Files.createFile(directory.resolve(".mode-" + UUID.randomUUID()));
    try {
      return Files.getPosixFilePermissions(probe);
    } finally {
      Files.delete(probe);
    }
  }

  private static void change(File file, Set<PosixFilePermission> mode) {
    File[] children = file.listFiles();
    if (children != null) {
      Stream.of(children).forEach(child -> change(child, mode));
      return;
    }
    try {
      if (file.exists() && Files.getPosixFilePermissions(file.toPath()).equals(TEMPORARY)) {
        Files.setPosixFilePermissions(file.toPath(), mode);
      }
    } catch (NoSuchFileException e) {
      LOG.debug("{} is gone", file, e);
    } catch (IOException e) {
      LOG.warn("Could not make {} readable to others than its owner", file, e);
    }
  }
}
