package dev.sparklance.engine.directory;

import dev.sparklance.storage.Location;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.IOConsumer;
import org.slf4j.LoggerFactory;

/** A table's files on a file system. */
record LocalFiles(Path directory) implements TableFiles {
  @Override
  public List<String> names(String folder) {
    return Stream.ofNullable(directory.resolve(folder).toFile().list())
        .flatMap(Arrays::stream)
        .toList();
  }

  @Override
  public void deleteData(List<String> names) throws IOException {
    IOConsumer.forAll(
        this::deleteIfThere, names.stream().map(name -> directory.resolve("data/" + name)));
  }

  private void deleteIfThere(Path entry) throws IOException {
    if (entry.toString().endsWith(".lance")) {
      Files.deleteIfExists(entry);
    } else {
      FileUtils.deleteDirectory(entry.toFile());
    }
  }

  @Override
  public List<String> all() {
    // Unlike Files.walk, this passes over a file that a writer removes meanwhile.
    return under("").toList();
  }

  private Stream<String> under(String folder) {
    return names(folder).stream()
        .map(name -> folder + name)
        .flatMap(
            entry ->
                Files.isDirectory(directory.resolve(entry))
                    ? under(entry + "/")
                    : Stream.of(entry));
  }

  @Override
  public void delete(List<String> files) throws IOException {
    for (String file : files) {
      Files.deleteIfExists(directory.resolve(file));
      Path folder = Objects.requireNonNull(Path.of(file).getParent());
      if (folder.getNameCount() > 1 && names(folder.toString()).isEmpty()) {
        Files.deleteIfExists(directory.resolve(folder));
      }
    }
  }

  /** A file never changes, so a link will do. */
  @Override
  public void copy(String file, Location target) throws IOException {
    Path link = target.localPath().resolve(file);
    Files.createDirectories(link.getParent());
    try {
      Files.createLink(link, directory.resolve(file));
    } catch (FileAlreadyExistsException e) {
      LoggerFactory.getLogger(LocalFiles.class).debug("An earlier attempt has linked {}", link, e);
    }
    // A cleanup takes an old file that no version names for a failed write's.
    Files.setLastModifiedTime(link, FileTime.from(Instant.now()));
  }

  @Override
  public void close() {}
}
