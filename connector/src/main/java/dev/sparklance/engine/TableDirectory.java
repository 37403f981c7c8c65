package dev.sparklance.engine;

import dev.sparklance.engine.directory.TableFiles;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.workaround.EncodedKeys;
import dev.sparklance.error.Refusal;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.lance.Dataset;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A table's directory as a whole: whether it is free, and what is left in it. */
public final class TableDirectory {
  private static final Logger LOG = LoggerFactory.getLogger(TableDirectory.class);

  /** The file by which a directory namespace disowns a table, and keeps its data. */
  public static final String DEREGISTERED = ".lance-deregistered";

  public static final String STATISTICS = "_spark_stats";

  /** Versions come first, so that a table that is being dropped stops being one at once. */
  private static final List<String> FOLDERS =
      List.of(
          "_versions",
          "tree",
          "data",
          "_deletions",
          "_indices",
          "_transactions",
          "_refs",
          "_mem_wal",
          STATISTICS,
          ExternalMark.FOLDER,
          "_commit.lance");

  private TableDirectory() {}

  /** The error for a location that was expected to hold a table. */
  public static Refusal notATable(TableRef table) {
    EncodedKeys.requireNoOtherTable(table);
    return Refusal.tableNotFound(
        table,
        foreignEntry(table)
            .map(
                entry ->
                    "%s is not a Lance table: it holds '%s'. Give the table's own directory, which holds '_versions'."
                        .formatted(table.location(), entry))
            .orElse(
                "no table was found at %s. Check the path, or write the table first."
                    .formatted(table.location())));
  }

  /** Refuses to start a table among files that belong to something else. */
  public static void requireVacant(TableRef table) {
    EncodedKeys.requireNoOtherTable(table);
    Optional<String> entry = foreignEntry(table);
    if (entry.isPresent()) {
      throw Refusal.invalidLocation(
          table,
          "%s is not a Lance table: it holds '%s'. Write to a new or empty directory."
              .formatted(table.location(), entry.get()));
    }
  }

  /** Refuses to commit local files that executors wrote to disks of their own. */
  public static void requireVisible(TableRef table, Collection<DataFragment> written) {
    for (Path file : localFiles(table, written)) {
      if (!Files.exists(file)) {
        throw Refusal.invalidLocation(
            table,
            "the driver cannot see %s, which a task wrote, so nothing was committed. On a cluster, use an object store or a file system that all machines share."
                .formatted(file));
      }
    }
  }

  /** Whether these files are all there, on any store. */
  public static boolean holds(TableRef table, Collection<DataFragment> written) {
    return written.stream()
        .flatMap(fragment -> fragment.files().stream())
        .allMatch(file -> holds(table, file));
  }

  public static boolean holds(TableRef table, String dataFile) {
    try {
      Batches.openFile(table, table.location().child("data/" + dataFile)).close();
      return true;
    } catch (Exception e) {
      LOG.debug("Cannot open {}", dataFile, table.storage().hiddenIn(e));
      return false;
    }
  }

  /**
   * Deletes files that no version will ever name. Without {@link TableFiles} they wait for a
   * cleanup.
   */
  public static void discard(TableRef table, Collection<DataFragment> written) {
    if (written.isEmpty()) {
      return;
    }
    try (TableFiles files = TableFiles.open(table).orElse(null)) {
      if (files != null) {
        files.deleteData(
            written.stream()
                .flatMap(fragment -> fragment.files().stream())
                .flatMap(TableFiles::withBlobFolder)
                .toList());
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("Could not delete the uncommitted files of {}", table, table.storage().hiddenIn(e));
    }
  }

  /** Removes the empty directories that a failed creation made, which clients list as a table. */
  public static void removeIfEmpty(TableRef table) {
    if (table.location().isLocal()
        && !Files.exists(table.location().localPath().resolve("_versions"))) {
      deleteEmpty(table.location().localPath().resolve("data"));
      deleteEmpty(table.location().localPath().resolve(".lance-reserved"));
      deleteEmpty(table.location().localPath());
    }
  }

  /** Deletes a table. {@code Dataset.drop} on its directory would take all else in there too. */
  public static void drop(TableRef table) {
    OwnChanges.note(table.location(), 0);
    for (String folder : FOLDERS) {
      Location location = table.location().child(folder);
      if (!location.isLocal() || Files.exists(location.localPath())) {
        table.call(
            folder.equals(FOLDERS.get(0))
                ? "drop"
                : "delete all files in %s of the dropped".formatted(table.location()),
            () -> {
              Dataset.drop(location.uri(), table.storageMap());
              return folder;
            });
      }
    }
    if (table.location().isLocal()) {
      deleteEmpty(table.location().localPath().resolve(".lance-reserved"));
      deleteEmpty(table.location().localPath().resolve("_latest.manifest"));
      deleteEmpty(table.location().localPath().resolve(DEREGISTERED));
      deleteEmpty(table.location().localPath());
    }
  }

  static boolean isFile(TableRef table) {
    return table.location().isLocal() && Files.isRegularFile(table.location().localPath());
  }

  private static void deleteEmpty(Path path) {
    try {
      Files.deleteIfExists(path);
    } catch (IOException e) {
      LOG.debug("Keeping {}, which is in use", path, e);
    }
  }

  private static List<Path> localFiles(TableRef table, Collection<DataFragment> fragments) {
    return !table.location().isLocal()
        ? List.of()
        : fragments.stream()
            .flatMap(fragment -> fragment.files().stream())
            .map(table.location().localPath().resolve("data")::resolve)
            .toList();
  }

  private static Optional<String> foreignEntry(TableRef table) {
    if (isFile(table)) {
      return Optional.of(table.location().localPath().getFileName().toString());
    }
    try (TableFiles files = TableFiles.open(table).orElse(null)) {
      return files == null ? Optional.empty() : foreignEntry(files);
    } catch (IOException e) {
      // lance-core's own requests will say whether the store is at fault.
      LOG.warn("Could not list {}", table.location(), table.storage().hiddenIn(e));
      return Optional.empty();
    }
  }

  private static Optional<String> foreignEntry(TableFiles files) throws IOException {
    List<String> top = files.names("");
    Stream<String> foreignData =
        (top.contains("data") ? files.names("data") : List.<String>of())
            .stream()
                .filter(name -> !name.matches("\\..*|[01]{24}.*|.*\\.lance"))
                .map(name -> "data/" + name);
    return Stream.concat(
            top.stream().filter(name -> !name.startsWith(".") && !FOLDERS.contains(name)),
            foreignData)
        .sorted()
        .findFirst();
  }
}
