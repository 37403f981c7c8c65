package dev.sparklance.engine.directory;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** A table's files on a file system. */
record LocalFiles(Path directory) implements TableFiles {
  @Override
  public List<String> names(String folder) {
    return Stream.ofNullable(directory.resolve(folder).toFile().list())
        .flatMap(Arrays::stream)
        .toList();
  }

  @Override
  public void deleteData(String name) throws IOException {
    Files.deleteIfExists(directory.resolve("data/" + name));
    FileUtils.deleteDirectory(directory.resolve("data/" + TableFiles.blobFolder(name)).toFile());
  }

  @Override
  public void close() {}
}
