package dev.sparklance.engine.format;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.spark.SessionSettings;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * A table's write-ahead log, to which other clients can send rows instead of committing them. Those
 * rows are in no version until they are merged, so a query would miss them and a DELETE would leave
 * them. The MemWAL index alone proves nothing: lance-spark records a table's partitioning in it.
 */
public final class MemWal {
  private static final String INDEX = "__lance_mem_wal";
  private static final String FOLDER = "_mem_wal";

  private static final int DETAILS_MERGED_GENERATIONS = 9;
  private static final int MERGED_SHARD = 1;
  private static final int MERGED_GENERATION = 2;
  private static final int SHARD_LAST_FLUSHED_ENTRY = 3;
  private static final int SHARD_FLUSHED_GENERATIONS = 8;
  private static final int FLUSHED_GENERATION = 1;

  private MemWal() {}

  /** Refuses a table whose latest version may lack rows that were logged. */
  public static void requireMerged(Snapshot latest, Options options) {
    TableRef table = latest.table();
    boolean local = table.location().isLocal();
    boolean present =
        local
            ? Files.exists(table.location().child(FOLDER).localPath())
            : latest.indexes().stream().anyMatch(index -> index.name().equals(INDEX));
    if (!present || options.withTable(latest.properties()).get(Settings.IGNORE_MEM_WAL)) {
      return;
    }
    if (table.call("read the MemWAL of", () -> mayHoldRows(latest))) {
      throw Refusal.newerFeature(
          table,
          "another client %s in its MemWAL, where Spark can neither read nor change them. Have that client merge them into the table. To go on without them, set the option %s, or %s%2$s, to true."
              .formatted(
                  local ? "has logged rows" : "may have logged rows",
                  Settings.IGNORE_MEM_WAL.key(),
                  SessionSettings.PREFIX));
    }
  }

  private static boolean mayHoldRows(Snapshot latest) throws IOException {
    Optional<StoredIndex> index =
        latest.manifest().indexes().stream().filter(each -> each.name().equals(INDEX)).findFirst();
    if (index.isEmpty()) {
      return false;
    }
    Map<String, Long> merged = new HashMap<>();
    for (UnknownFieldSet shard :
        Protobuf.children(index.get().details(), DETAILS_MERGED_GENERATIONS)) {
      merged.put(
          Protobuf.uuid(shard, MERGED_SHARD).toString(), Protobuf.number(shard, MERGED_GENERATION));
    }
    Location folder = latest.table().location().child(FOLDER);
    if (!folder.isLocal()) {
      // lance-core cannot list the shards there. LanceDB logs rows only by a primary key.
      return latest.manifest().hasPrimaryKey() || !merged.isEmpty();
    }
    try (var shards = Files.newDirectoryStream(folder.localPath())) {
      for (Path shard : shards) {
        if (holdsRows(shard, merged.getOrDefault(shard.getFileName().toString(), 0L))) {
          return true;
        }
      }
    }
    return false;
  }

  /** A shard's entries are flushed in generations, and those are merged in their order. */
  private static boolean holdsRows(Path shard, long mergedGeneration) throws IOException {
    UnknownFieldSet state = UnknownFieldSet.getDefaultInstance();
    Optional<Path> manifest = last(shard.resolve("manifest"));
    if (manifest.isPresent()) {
      state = UnknownFieldSet.parseFrom(Files.readAllBytes(manifest.get()));
    }
    return last(shard.resolve("wal")).map(MemWal::number).orElse(0L)
            > Protobuf.number(state, SHARD_LAST_FLUSHED_ENTRY)
        || Protobuf.children(state, SHARD_FLUSHED_GENERATIONS).stream()
            .anyMatch(flushed -> Protobuf.number(flushed, FLUSHED_GENERATION) > mergedGeneration);
  }

  private static Optional<Path> last(Path folder) throws IOException {
    if (!Files.exists(folder)) {
      return Optional.empty();
    }
    try (var files = Files.list(folder)) {
      return files
          .filter(file -> file.getFileName().toString().matches("[01]{64}\\.(arrow|binpb)"))
          .max(Comparator.comparingLong(MemWal::number));
    }
  }

  /** A file is named after its number in binary, with the lowest bit first. */
  private static long number(Path file) {
    String bits = StringUtils.substringBefore(file.getFileName().toString(), '.');
    return Long.reverse(Long.parseUnsignedLong(bits, 2));
  }
}
