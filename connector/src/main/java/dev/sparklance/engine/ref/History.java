package dev.sparklance.engine.ref;

import dev.sparklance.engine.Datasets;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.storage.TableRef;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.lance.Dataset;
import org.lance.cleanup.CleanupPolicy;
import org.lance.cleanup.RemovalStats;

/** A table's past versions, and what made each. */
public final class History {
  /**
   * What a version's transaction says.
   *
   * @param operation Lance's name for it, such as Append or Update
   */
  public record Origin(String id, String operation, Map<String, String> properties) {}

  /** One version that is still stored. */
  public record Entry(long version, Instant createdAt, long rows) {}

  private History() {}

  /** All stored versions up to {@code latest}, oldest first. */
  public static List<Entry> list(Snapshot latest) {
    return latest.call("list the versions of", Dataset::listVersions).stream()
        .filter(version -> version.getId() <= latest.version())
        .map(
            version ->
                new Entry(
                    version.getId(),
                    version.getDataTime().toInstant(),
                    version.getManifestSummary().getTotalRows()))
        .sorted(Comparator.comparingLong(Entry::version))
        .toList();
  }

  /** What made a version, or nothing if that, or the version, is no longer on record. */
  public static Optional<Origin> origin(TableRef table, long version) {
    return Snapshot.find(table, version).flatMap(History::origin);
  }

  public static Optional<Origin> origin(Snapshot snapshot) {
    return snapshot.attempt(
        "read the history of", () -> snapshot.manifest().transaction().read(snapshot.table()));
  }

  /**
   * The version that a number, a tag or else a branch's name stands for. Other clients can name a
   * tag with a number.
   */
  public static Snapshot resolve(Snapshot latest, String versionOrTag) {
    String text = versionOrTag.strip();
    if (text.matches("\\+\\d{1,18}")) {
      return numbered(latest, Long.parseLong(text));
    }
    Refs refs = new Refs(latest);
    boolean isNumber = text.matches("-?\\d{1,18}");
    if (isNumber && !refs.hasTag(text)) {
      return numbered(latest, Long.parseLong(text));
    }
    if (!isNumber && !refs.namesTag(text) && refs.hasBranch(text)) {
      return Snapshot.latest(refs.branch(text));
    }
    Refs.Entry tag = refs.requireTag(text);
    Snapshot tagged = numbered(Snapshot.latest(refs.branch(tag.branch())), tag.version());
    long number = isNumber ? Long.parseLong(text) : 0;
    if (number >= 1
        && number <= latest.version()
        && !(number == tag.version() && tag.branch().equals(refs.currentBranch()))) {
      throw Refusal.invalidArgument(
          latest.table(),
          "'%s' is both a version and a tag of another. Write '+%1$s' for the version, or '+%d' on the branch %s for the tag."
              .formatted(text, tag.version(), tag.branch()));
    }
    return tagged;
  }

  /** The text that names a version whatever tags there are, since no tag can have a plus sign. */
  public static String unambiguous(long version) {
    return "+" + version;
  }

  public static Snapshot numbered(Snapshot latest, long version) {
    TableRef table = latest.table();
    if (version < 1 || version > latest.version()) {
      throw Refusal.versionNotFound(
          table, "there is no version %d. The latest is %d.".formatted(version, latest.version()));
    }
    return Snapshot.find(table, version)
        .orElseThrow(
            () ->
                Refusal.versionNotFound(
                    table,
                    "version %d has been cleaned up. Its history shows the versions that remain."
                        .formatted(version)));
  }

  /** The last version made at or before a time, compared to the microsecond as Spark shows it. */
  public static Snapshot asOf(Snapshot latest, Instant time) {
    List<Entry> versions = list(latest);
    Entry entry =
        versions.stream()
            .filter(version -> !version.createdAt().truncatedTo(ChronoUnit.MICROS).isAfter(time))
            .reduce((earlier, later) -> later)
            .orElseThrow(
                () ->
                    Refusal.versionNotFound(
                        latest.table(),
                        "it has no version as old as %s. The oldest is from %s."
                            .formatted(time, versions.get(0).createdAt())));
    int next = versions.indexOf(entry) + 1;
    if (next < versions.size() && versions.get(next).version() != entry.version() + 1) {
      throw Refusal.versionNotFound(
          latest.table(),
          "the version that was current at %s may have been cleaned up. Read version %d or %d instead."
              .formatted(time, entry.version(), versions.get(next).version()));
    }
    return new Snapshot(latest.table(), entry.version(), entry.createdAt());
  }

  /**
   * The number of the first version made at or after a time, which is the next one if there is none
   * yet.
   */
  public static long firstSince(Snapshot latest, Instant time) {
    return list(latest).stream()
        .filter(version -> !version.createdAt().isBefore(time))
        .map(Entry::version)
        .findFirst()
        .orElse(latest.version() + 1);
  }

  /** What a cleanup removed. */
  public record Removed(long versions, long dataFiles, long bytes) {}

  /**
   * Removes the versions before one, unless a tag or a branch holds them, and the files that only
   * they use. A file that no version names may belong to a write in progress, and gets seven days.
   */
  public static Removed removeBefore(Snapshot latest, long version) {
    CleanupPolicy policy =
        CleanupPolicy.builder()
            .withBeforeVersion(version)
            .withErrorIfTaggedOldVersions(false)
            .withDeleteUnverified(false)
            .withCleanReferencedBranches(false)
            .build();
    try (Dataset dataset = Datasets.openPrivate(latest)) {
      RemovalStats stats = latest.attempt("clean up", () -> dataset.cleanupWithPolicy(policy));
      return new Removed(
          stats.getOldVersions(), stats.getDataFilesRemoved(), stats.getBytesRemoved());
    }
  }
}
