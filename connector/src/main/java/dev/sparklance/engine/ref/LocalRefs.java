package dev.sparklance.engine.ref;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.storage.Location;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/**
 * Gives a name to one tag or branch only, on a file system. lance-core 7 looks for the name and
 * then writes it, so two calls can both succeed, and one of them does not get the version that it
 * named.
 */
final class LocalRefs {
  private LocalRefs() {}

  /** Returns false if another call has begun a branch at this place. */
  static boolean claimBranch(Location branch) throws IOException {
    Files.createDirectories(branch.localPath());
    try {
      Files.createDirectory(versionsOf(branch));
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    }
  }

  static boolean isClaimed(Location branch) {
    return branch.isLocal() && Files.exists(versionsOf(branch));
  }

  private static Path versionsOf(Location branch) {
    return branch.child("_versions").localPath();
  }

  /** Returns false if the name is taken. {@code root} is the directory of the main branch. */
  static boolean createTag(Location root, String name, Snapshot tagged, Optional<String> branch)
      throws IOException {
    String now = Instant.now().toString();
    ObjectNode tag =
        JsonNodeFactory.instance
            .objectNode()
            .put("branch", branch.orElse(null))
            .put("version", tagged.version())
            .put("createdAt", now)
            .put("updatedAt", now);
    tag.put("manifestSize", tagged.manifest().fileBytes());
    Path folder = Files.createDirectories(root.child("_refs/tags").localPath());
    Path staged = folder.resolve("." + UUID.randomUUID());
    try {
      Files.writeString(staged, tag.toString());
      Files.createLink(folder.resolve(name + ".json"), staged);
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    } finally {
      Files.deleteIfExists(staged);
    }
  }
}
