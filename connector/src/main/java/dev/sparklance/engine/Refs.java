package dev.sparklance.engine;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.lance.Dataset;
import org.lance.Ref;

/**
 * The tags and branches of a table. A branch is a table of its own at {@code <table>/tree/<name>},
 * and shares them.
 */
public final class Refs {
  public static final String MAIN = "main";
  private static final String TREE = "/tree/";

  /** A tag, or a branch with the place that it started from. */
  public record Entry(String name, String branch, long version, Optional<Instant> createdAt) {}

  private final Snapshot snapshot;
  private final TableRef table;

  public Refs(Snapshot snapshot) {
    this.snapshot = snapshot;
    this.table = snapshot.table();
  }

  public List<Entry> tags() {
    return snapshot.call("list the tags of", dataset -> dataset.tags().list()).stream()
        .map(
            tag ->
                new Entry(
                    tag.getName(),
                    tag.getBranch().orElse(MAIN),
                    tag.getVersion(),
                    tag.getCreatedAt()))
        .sorted(Comparator.comparing(Entry::name))
        .toList();
  }

  public List<Entry> branches() {
    return snapshot.call("list the branches of", dataset -> dataset.branches().list()).stream()
        .map(
            branch ->
                new Entry(
                    branch.getName(),
                    branch.getParentBranch().orElse(MAIN),
                    branch.getParentVersion(),
                    Optional.of(Instant.ofEpochSecond(branch.getCreateAt()))))
        .sorted(Comparator.comparing(Entry::name))
        .toList();
  }

  /** The branch that the snapshot is of. */
  public String currentBranch() {
    String path = table.location().path();
    return !path.contains(TREE)
        ? MAIN
        : branches().stream()
            .map(Entry::name)
            .filter(name -> path.endsWith(TREE + name))
            .findFirst()
            .orElse(MAIN);
  }

  /** The branch of this name, in any letter case if only one fits. */
  public Optional<Entry> findBranch(String name) {
    List<Entry> alike =
        branches().stream().filter(branch -> branch.name().equalsIgnoreCase(name.strip())).toList();
    return alike.stream()
        .filter(branch -> alike.size() == 1 || branch.name().equals(name.strip()))
        .findFirst();
  }

  public Entry requireBranch(String name) {
    return findBranch(name)
        .orElseThrow(
            () ->
                table.refusal(
                    "there is no branch '%s'. Its branches are %s."
                        .formatted(name, names(branches()))));
  }

  public Entry requireTag(String name) {
    List<Entry> tags = tags();
    return tags.stream()
        .filter(tag -> tag.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                table.refusal(
                    "there is no version or tag '%s'. Its tags are %s."
                        .formatted(name, names(tags))));
  }

  /** Where a branch is, or the table itself for {@code main}. */
  public TableRef branch(String name) {
    String wanted = name.strip().equalsIgnoreCase(MAIN) ? MAIN : requireBranch(name).name();
    return place(wanted);
  }

  /** Lance writes a branch's first version before it records the branch, and deletes it after. */
  private Optional<Snapshot> unfinishedBranch(String name) {
    return isValid(name)
            && !name.equalsIgnoreCase(MAIN)
            && names(branches()).stream().noneMatch(name::equalsIgnoreCase)
        ? Snapshot.findLatest(place(name))
        : Optional.empty();
  }

  private TableRef place(String wanted) {
    String current = currentBranch();
    if (wanted.equals(current)) {
      return table;
    }
    Location here = table.location();
    Location root =
        current.equals(MAIN) ? here : here.child("../".repeat(current.split("/", -1).length + 1));
    return new TableRef(
        table.name() + ".branch_" + wanted,
        wanted.equals(MAIN) ? root : root.child(TREE + wanted),
        table.storage());
  }

  /** Tags the snapshot's version. */
  public void createTag(String name) {
    requireNew("tag", name, tags());
    if (name.matches("-?\\d+")) {
      throw table.refusal(
          "the tag '%s' would be read as a version number. Put a letter in it.".formatted(name));
    }
    Ref here = here();
    change("tag", dataset -> dataset.tags().create(name, here));
  }

  public Entry dropTag(String name) {
    Entry tag = requireTag(name);
    change("drop a tag of", dataset -> dataset.tags().delete(name));
    return tag;
  }

  /** Starts a branch at the snapshot's version. */
  public void createBranch(String name) {
    List<Entry> taken = new ArrayList<>(branches());
    taken.add(new Entry(MAIN, MAIN, 0, Optional.empty()));
    requireNew("branch", name, taken);
    if (unfinishedBranch(name).isPresent()) {
      throw table.refusal(
          "a call that is still running, or that failed, has begun a branch '%s'. If it failed, call drop_branch first."
              .formatted(name));
    }
    Ref here = here();
    change(
        "branch",
        dataset ->
            (table.storageMap().isEmpty()
                    ? dataset.createBranch(name, here)
                    : dataset.createBranch(name, here, table.storageMap()))
                .close());
  }

  public Entry dropBranch(String name) {
    Optional<Snapshot> unfinished = unfinishedBranch(name);
    if (unfinished.isPresent()) {
      TableDirectory.drop(unfinished.get().table());
      return new Entry(name, MAIN, unfinished.get().version(), Optional.empty());
    }
    Entry branch = requireBranch(name);
    List<String> dependents =
        Stream.concat(tags().stream(), branches().stream())
            .filter(ref -> ref.branch().equals(branch.name()))
            .map(Entry::name)
            .toList();
    if (!dependents.isEmpty()) {
      throw table.refusal(
          "the tags or branches %s need the branch '%s'. Drop them first."
              .formatted(dependents, branch.name()));
    }
    change("drop a branch of", dataset -> dataset.branches().delete(branch.name()));
    return branch;
  }

  /** Makes a table that refers to the files of the snapshot's version. */
  public void cloneTo(TableRef target) {
    Ref here = here();
    change(
        "clone",
        dataset ->
            dataset.shallowClone(target.location().uri(), here, target.storageMap()).close());
  }

  private Ref here() {
    String branch = currentBranch();
    return branch.equals(MAIN)
        ? Ref.ofMain(snapshot.version())
        : Ref.ofBranch(branch, snapshot.version());
  }

  private static boolean isValid(String name) {
    return name.matches("[\\p{L}\\p{N}_-]+(\\.[\\p{L}\\p{N}_-]+)*") && !name.endsWith(".lock");
  }

  private void requireNew(String kind, String name, List<Entry> taken) {
    if (!isValid(name)) {
      throw table.refusal(
          "a %s cannot be named '%s'. Use letters, digits, '_', '-' and single dots."
              .formatted(kind, name));
    }
    if (names(taken).stream().anyMatch(name::equalsIgnoreCase)) {
      throw table.refusal(
          "it has a %s '%s' already. Drop that, or choose another name.".formatted(kind, name));
    }
  }

  private void change(String action, Consumer<Dataset> change) {
    snapshot.attempt(
        action,
        () -> {
          try (Dataset dataset = Datasets.openPrivate(snapshot)) {
            change.accept(dataset);
            return action;
          }
        });
  }

  private static List<String> names(List<Entry> refs) {
    return refs.stream().map(Entry::name).toList();
  }
}
