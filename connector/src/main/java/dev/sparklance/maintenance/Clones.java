package dev.sparklance.maintenance;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sparklance.commit.Committer;
import dev.sparklance.commit.change.ChangeProperties;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.ref.History;
import dev.sparklance.engine.ref.Refs;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Options;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** Shallow clones. A tag on the source keeps a cleanup from the files that a clone still needs. */
public final class Clones {
  /** The table property that says what a clone was made of. */
  private static final String SOURCE = "clone.source";

  private static final String TAG_PREFIX = "clone-";

  private Clones() {}

  /** Returns the tag. */
  public static String create(Snapshot source, TableRef target, Options options) {
    TableRef table = source.table();
    Location from = table.location();
    if (!from.scheme().equals(target.location().scheme()) || from.contains(target.location())) {
      throw Refusal.invalidLocation(
          table,
          "it cannot be cloned to %s. Choose a place outside it, on the same kind of storage."
              .formatted(target.location()));
    }
    Committer.requireWritable(source, options);
    TableDirectory.requireVacant(target);
    String tag = tagOf(target);
    Refs refs = new Refs(source);
    refs.createTag(tag);
    try {
      refs.cloneTo(target);
    } catch (RuntimeException e) {
      refs.dropTag(tag);
      throw e;
    }
    Committer.commit(
        new ChangeProperties(Snapshot.latest(target), Map.of(SOURCE, Optional.of(from.toString()))),
        options);
    return tag;
  }

  static boolean isTagOfOne(String tag) {
    return tag.startsWith(TAG_PREFIX);
  }

  /** Refuses to take a table's files from where its clones look for them. */
  public static void requireNone(Snapshot table, String verb) {
    requireNone(table, verb, Set.of());
  }

  /** Refuses to drop tables if a clone that is not among them reads their files. */
  public static void requireNoOthers(List<Snapshot> dropped) {
    Set<String> own =
        dropped.stream().map(table -> tagOf(table.table())).collect(Collectors.toSet());
    dropped.forEach(table -> requireNone(table, "dropped", own));
  }

  private static void requireNone(Snapshot table, String verb, Set<String> ignoredTags) {
    List<String> tags =
        new Refs(table)
            .tags().stream()
                .map(Refs.Entry::name)
                .filter(name -> name.startsWith(TAG_PREFIX) && !ignoredTags.contains(name))
                .toList();
    if (!tags.isEmpty()) {
      throw Refusal.inUse(
          table.table(),
          "it cannot be %s while clones read its files. Drop the clones, or give them up with drop_tag of %s."
              .formatted(verb, tags));
    }
  }

  /** What frees the source's files, once this table is gone. */
  public static Runnable release(Snapshot table) {
    Optional<TableRef> source = table.manifest().parent(table.table());
    String tag = tagOf(table.table());
    return () -> holding(source, tag).ifPresent(refs -> refs.dropTag(tag));
  }

  /** Hands the tag of a clone that was at {@code before} over to the place where it is now. */
  public static void follow(TableRef before, Snapshot moved) {
    String old = tagOf(before);
    String tag = tagOf(moved.table());
    Optional<TableRef> source = moved.manifest().parent(moved.table());
    if (!old.equals(tag)) {
      holding(source, old)
          .ifPresent(
              refs -> {
                new Refs(History.resolve(Snapshot.latest(source.orElseThrow()), old))
                    .createTag(tag);
                refs.dropTag(old);
              });
    }
  }

  private static Optional<Refs> holding(Optional<TableRef> source, String tag) {
    return source.flatMap(Snapshot::findLatest).map(Refs::new).filter(refs -> refs.hasTag(tag));
  }

  /** Named after the place, so that a copy of a clone's directory frees nothing. */
  private static String tagOf(TableRef clone) {
    return TAG_PREFIX + UUID.nameUUIDFromBytes(clone.location().toString().getBytes(UTF_8));
  }
}
