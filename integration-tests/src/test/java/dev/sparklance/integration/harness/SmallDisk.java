package dev.sparklance.integration.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A real file system of one megabyte, which needs no privileges: a tmpfs that a child process
 * mounts in a user namespace, reached through /proc. Without user namespaces, tests are skipped.
 */
public final class SmallDisk implements BeforeEachCallback, AfterEachCallback {
  private static final String MOUNT =
      "unshare -Urm sh -c 'mount -t tmpfs -o size=1m tmpfs \"$0\" && echo $$ && exec cat' \"$0\"";

  private Path mountPoint;
  private Process owner;
  private Path root;
  private long blockSize;

  public Path root() {
    return root;
  }

  /** Fills the disk but for this many blocks. */
  public void leaveFree(int blocks) throws IOException {
    Path ballast = root.resolve("ballast");
    Files.deleteIfExists(ballast);
    // Java's FileStore would look at the directory that the mount hides.
    long free = root.toFile().getUsableSpace() - blocks * blockSize;
    Files.write(ballast, new byte[Math.toIntExact(free)]);
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    mountPoint = Files.createTempDirectory("small-disk");
    owner =
        new ProcessBuilder("sh", "-c", MOUNT, mountPoint.toString())
            .redirectErrorStream(true)
            .start();
    String pid = owner.inputReader().readLine();
    Assumptions.assumeTrue(pid.matches("\\d+"), () -> "Cannot mount a tmpfs: " + pid);
    root = Path.of("/proc/" + pid + "/root" + mountPoint);

    long empty = root.toFile().getUsableSpace();
    Files.write(root.resolve("ballast"), new byte[1]);
    blockSize = empty - root.toFile().getUsableSpace();
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException, InterruptedException {
    owner.getOutputStream().close();
    owner.waitFor();
    Files.delete(mountPoint);
  }
}
