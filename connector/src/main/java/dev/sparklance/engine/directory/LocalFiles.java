package dev.sparklance.engine.directory;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.IOConsumer;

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
  public void close() {}
}
