package dev.sparklance.engine;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/**
 * Makes tags on a file system. lance-core 7 looks for the name and then writes it, so two calls can
 * both succeed, and the first one's version is then kept from no cleanup.
 */
final class LocalTags {
  private LocalTags() {}

  /** Returns false if the name is taken. {@code root} is the directory of the main branch. */
  static boolean create(Location root, String name, Snapshot tagged, Optional<String> branch)
      throws IOException {
    String now = Instant.now().toString();
    ObjectNode tag =
        JsonNodeFactory.instance
            .objectNode()
            .put("branch", branch.orElse(null))
            .put("version", tagged.version())
            .put("createdAt", now)
            .put("updatedAt", now);
    try (ManifestFile manifest = ManifestFile.open(tagged.table(), tagged.version())) {
      tag.put("manifestSize", manifest.size());
    }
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
