package dev.sparklance.engine.workaround;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sparklance.engine.directory.TableFiles;
import dev.sparklance.engine.file.Blob;
import dev.sparklance.engine.file.ExternalBlobs;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.slf4j.LoggerFactory;

/**
 * Checks files that were just written. When the last write to a local file fails, as on a full
 * disk, lance-core 7 keeps the rest and reports success. Opening such a file can abort the JVM.
 */
public final class WrittenFiles {
  private static final byte[] ENDING = "LANC".getBytes(UTF_8);

  private WrittenFiles() {}

  /** Checks a fragment's data file, and the pack that was given {@code blobBytes} for it. */
  public static void requireWhole(TableRef table, DataFragment written, long blobBytes) {
    if (!table.location().isLocal()) {
      return;
    }
    File file = table.location().child("data/" + written.files().get(0)).localPath().toFile();
    File blobs = new File(TableFiles.blobFolder(file.getPath()));
    requireEnding(file);
    if (blobBytes > 0 && blobs.exists() && FileUtils.sizeOfDirectory(blobs) < blobBytes) {
      throw cutShort(blobs);
    }
    FileModes.followUmask(table.location(), FileModes.pathsOf(List.of(written)));
  }

  public static void requireWhole(Path indexFolder) {
    FileUtils.listFiles(indexFolder.toFile(), new String[] {"lance", "idx"}, true)
        .forEach(WrittenFiles::requireEnding);
  }

  private static void requireEnding(File file) {
    try (Blob bytes =
        ExternalBlobs.open(new Location("file", "", file.getPath()), StorageOptions.NONE)) {
      if (bytes.size() < ENDING.length
          || !Arrays.equals(bytes.read(bytes.size() - ENDING.length, ENDING.length), ENDING)) {
        throw cutShort(file);
      }
    } catch (NoSuchFileException e) {
      // As after a concurrent DROP. The commit can tell better why.
      LoggerFactory.getLogger(WrittenFiles.class).debug("{} is gone", file, e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static IllegalStateException cutShort(File file) {
    return new IllegalStateException(
        "only part of %s reached the disk, which is most likely full. Free some space on that disk"
            .formatted(file));
  }
}
