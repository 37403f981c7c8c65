package dev.sparklance.write;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.spark.SparkRelease;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;

/**
 * A sink's last attempts to commit, as empty files in its query's checkpoint. Spark does not say
 * whether a batch is a repeat. These do, and from which version on the table may hold it.
 */
final class CommitAttempts {
  private static final Pattern NAME = Pattern.compile("(\\d+)_(\\d+)_(\\d+)_(.*)");

  /**
   * @param version the table's latest just before the attempt
   * @param createdAt of that version, in microseconds
   * @param file one of the batch's data files, if it has any
   */
  record Attempt(long batch, long version, long createdAt, String file) {
    static Attempt of(long batch, Snapshot latest, List<DataFragment> written) {
      return new Attempt(
          batch,
          latest.version(),
          DateTimeUtils.instantToMicros(latest.createdAt()),
          written.isEmpty() ? "" : written.get(0).files().get(0));
    }

    /**
     * Whether the attempt may have been on this table. After a cleanup, only version numbers can be
     * compared.
     */
    boolean mayBeOn(Snapshot latest) {
      return version <= latest.version()
          && Snapshot.find(latest.table(), version).stream()
              .allMatch(found -> DateTimeUtils.instantToMicros(found.createdAt()) == createdAt);
    }
  }

  private final TableRef table;
  private final Path directory;
  private final FileSystem storage;

  CommitAttempts(TableRef table, String query) {
    this.table = table;
    SparkSession spark = SparkSession.active();
    this.directory =
        new Path(
            table.call(
                "find the checkpoint of a stream to",
                () -> SparkRelease.checkpointOf(spark, query)),
            "lance");
    this.storage =
        table.call(
            "open the checkpoint of a stream to",
            () -> directory.getFileSystem(spark.sessionState().newHadoopConf()));
  }

  Path directory() {
    return directory;
  }

  List<Attempt> list() {
    return table.call("read the checkpoint of a stream to", this::names).stream()
        .map(NAME::matcher)
        .filter(Matcher::matches)
        .map(
            name ->
                new Attempt(
                    Long.parseLong(name.group(1)),
                    Long.parseLong(name.group(2)),
                    Long.parseLong(name.group(3)),
                    name.group(4)))
        .toList();
  }

  void add(Attempt attempt) {
    table.call(
        "write the checkpoint of a stream to",
        () -> {
          if (storage instanceof LocalFileSystem local) {
            // Without its native library, Hadoop starts a process to set each file's permissions.
            Files.createDirectories(local.pathToFile(directory).toPath());
            Files.write(local.pathToFile(path(attempt)).toPath(), new byte[0]);
          } else {
            storage.create(path(attempt)).close();
          }
          return attempt;
        });
  }

  void remove(Attempt attempt) {
    table.call("write the checkpoint of a stream to", () -> storage.delete(path(attempt), false));
  }

  private List<String> names() throws IOException {
    return storage.exists(directory)
        ? Arrays.stream(storage.listStatus(directory))
            .map(FileStatus::getPath)
            .map(Path::getName)
            .toList()
        : List.of();
  }

  private Path path(Attempt attempt) {
    return new Path(
        directory,
        attempt.batch()
            + "_"
            + attempt.version()
            + "_"
            + attempt.createdAt()
            + "_"
            + attempt.file());
  }
}
