package dev.sparklance.engine.commit;

import dev.sparklance.engine.format.ManifestPaths;
import dev.sparklance.storage.Location;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.lance.namespace.model.CreateTableVersionRequest;
import org.lance.namespace.model.TableVersion;

/** Publishes on a file system with a hard link, which unlike a rename never replaces a file. */
final class LinkPublisher implements Publisher {
  private final Location table;

  LinkPublisher(Location table) {
    this.table = table;
  }

  @Override
  public TableVersion locate(long version) {
    Location newer = ManifestPaths.countedDown(table, version);
    Location manifest =
        Files.exists(newer.localPath()) ? newer : ManifestPaths.countedUp(table, version);
    return new TableVersion().version(version).manifestPath(manifest.path().substring(1));
  }

  @Override
  public TableVersion publish(CreateTableVersionRequest staged) throws IOException {
    String from = staged.getManifestPath();
    String to = from.substring(0, from.lastIndexOf(".manifest")) + ".manifest";
    try {
      Files.createLink(Path.of("/" + to), Path.of("/" + from));
    } catch (FileSystemException | UnsupportedOperationException e) {
      throw new IOException("a commit needs a writable file system with hard links: " + e, e);
    } finally {
      Files.deleteIfExists(Path.of("/" + from));
    }
    return new TableVersion()
        .version(staged.getVersion())
        .manifestPath(to)
        .manifestSize(staged.getManifestSize());
  }

  @Override
  public boolean failureIsFinal() {
    return true;
  }
}
