package dev.sparklance.maintenance;

import dev.sparklance.engine.OwnChanges;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.directory.StoreFiles;
import dev.sparklance.engine.format.ManifestPaths;
import dev.sparklance.error.Refusal;
import dev.sparklance.storage.TableRef;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Moves a table's directory. An object store cannot do that at once, so the table is copied, and is
 * whole at one place or at both all along.
 */
public final class DirectoryMove {

  private final TableRef from;
  private final TableRef to;
  private final StoreFiles files;
  private final Set<String> copied = new HashSet<>();

  private DirectoryMove(TableRef from, TableRef to, StoreFiles files) {
    this.from = from;
    this.to = to;
    this.files = files;
  }

  /** {@code claim} takes the new name, or says that another has it. */
  public static boolean run(TableRef from, TableRef to, BooleanSupplier claim) {
    if (from.location().isLocal()) {
      boolean claimed = claim.getAsBoolean();
      if (claimed) {
        from.call(
            "rename",
            () ->
                Files.move(
                    from.location().localPath(),
                    to.location().localPath(),
                    StandardCopyOption.ATOMIC_MOVE));
      }
      return claimed;
    }
    StoreFiles files =
        StoreFiles.open(from)
            .orElseThrow(
                () ->
                    Refusal.unsupported(
                        from,
                        "in the default namespace a table's name is its directory, which only"
                            + " Hadoop's file system for the store can move. Add that, such as"
                            + " hadoop-aws, to the job's jars, or copy the table with CREATE TABLE"
                            + " AS."));
    return from.call(
        "rename",
        () -> {
          try (files) {
            return new DirectoryMove(from, to, files).move(claim);
          }
        });
  }

  private boolean move(BooleanSupplier claim) throws IOException {
    List<String> found = files.all();
    copy(found.stream().filter(file -> !ManifestPaths.isVersion(file)).toList());
    if (Snapshot.findLatest(to).isPresent() || !claim.getAsBoolean()) {
      return false;
    }
    // A commit that lands meanwhile is moved by a further round.
    for (found = files.all();
        found.stream().anyMatch(ManifestPaths::isVersion);
        found = files.all()) {
      List<String> versions =
          found.stream()
              .filter(ManifestPaths::isVersion)
              .sorted(Comparator.comparing(ManifestPaths::versionOf))
              .toList();
      copy(found.stream().filter(file -> !ManifestPaths.isVersion(file)).toList());
      // With the latest first in and last out, neither place ever shows an older version.
      copy(versions.subList(versions.size() - 1, versions.size()));
      copy(versions);
      files.delete(versions.subList(0, versions.size() - 1));
      files.delete(versions.subList(versions.size() - 1, versions.size()));
    }
    OwnChanges.note(from.location(), 0);
    files.delete(found.stream().filter(copied::contains).toList());
    return true;
  }

  private void copy(List<String> names) {
    FileCopies.run(from, to.location(), names.stream().filter(copied::add).toList(), "rename");
  }
}
