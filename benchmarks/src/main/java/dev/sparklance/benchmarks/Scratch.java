package dev.sparklance.benchmarks;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Lance tables for lance-core to work on, so that it leaves the one being compared alone. */
final class Scratch {
  private Scratch() {}

  /** A place for a table, with nothing in it. */
  static Path empty(Table lance) throws IOException {
    Path path = Path.of(lance.root(), "scratch");
    FileUtils.deleteDirectory(path.toFile());
    return path;
  }

  /** Saves rows with the source's types, in place of those saved last. */
  static Path save(Table lance, Dataset<Row> rows, Map<String, String> options) throws IOException {
    Path path = empty(lance);
    Map<String, String> types = new HashMap<>(lance.source().lanceProperties());
    types.keySet().removeIf(key -> Arrays.stream(rows.columns()).noneMatch(key::startsWith));
    rows.write().format("lance").options(types).options(options).save(path.toString());
    return path;
  }

  /** The table as it was when this was first called for it, with the changes made to the copy. */
  static Path copy(Table lance) throws IOException {
    Path path = Path.of(lance.root(), "copies", lance.shortName());
    if (!Files.exists(path)) {
      FileUtils.copyDirectory(new File(lance.location()), path.toFile());
    }
    return path;
  }
}
