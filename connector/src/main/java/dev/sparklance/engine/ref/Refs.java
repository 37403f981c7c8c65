package dev.sparklance.engine.ref;

import dev.sparklance.engine.Datasets;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.workaround.FileModes;
import dev.sparklance.error.Refusal;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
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

  /** The versions of the snapshot's branch that tags and other branches keep. */
  public Set<Long> pinnedVersions() {
    String branch = currentBranch();
    return Stream.concat(tags().stream(), branches().stream())
        .filter(ref -> ref.branch().equals(branch))
        .map(Entry::version)
        .collect(Collectors.toSet());
  }

  public static boolean mayBeBranch(TableRef table) {
    return table.location().path().contains(TREE);
  }

  /** The branch that the snapshot is of. */
  public String currentBranch() {
    String path = table.location().path();
    return !mayBeBranch(table)
        ? MAIN
        : branches().stream()
            .map(Entry::name)
            .filter(name -> path.endsWith(TREE + name))
            .findFirst()
            .orElse(MAIN);
  }

  /** The name of a branch, or {@code main}, given in any letter case if only one fits. */
  private String exactName(String typed) {
    String name = typed.strip();
    if (name.equals(MAIN)) {
      return MAIN;
    }
    List<String> branches = names(branches());
    List<String> alike =
        Stream.concat(Stream.of(MAIN), branches.stream()).filter(name::equalsIgnoreCase).toList();
    if (alike.isEmpty()) {
      throw noBranch(typed);
    }
    if (alike.size() > 1 && !alike.contains(name)) {
      throw Refusal.invalidArgument(
          table,
          "the branch '%s' could be any of %s. Write it as one of them.".formatted(typed, alike));
    }
    return alike.size() == 1 ? alike.get(0) : name;
  }

  /** A branch other than main. */
  public Entry requireBranch(String name) {
    String exact = exactName(name);
    return branches().stream()
        .filter(branch -> branch.name().equals(exact))
        .findFirst()
        .orElseThrow(() -> noBranch(name));
  }

  private Refusal noBranch(String name) {
    return Refusal.versionNotFound(
        table, "there is no branch '%s'. Its branches are %s.".formatted(name, names(branches())));
  }

  /** Asks for one tag, where {@link #tags} reads them all. */
  public boolean hasTag(String name) {
    return snapshot.call(
        "read a tag of",
        dataset -> {
          try {
            dataset.tags().getVersion(name);
            return true;
          } catch (RuntimeException e) {
            if (String.valueOf(e.getMessage()).contains("does not exist")) {
              return false;
            }
            throw e;
          }
        });
  }

  /** Unlike {@link #hasTag}, this takes any text. */
  public boolean namesTag(String text) {
    return names(tags()).contains(text);
  }

  /** In any letter case, and {@code main} too. */
  public boolean hasBranch(String name) {
    return name.equalsIgnoreCase(MAIN)
        || names(branches()).stream().anyMatch(name::equalsIgnoreCase);
  }

  public Entry requireTag(String name) {
    List<Entry> tags = tags();
    return tags.stream()
        .filter(tag -> tag.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                Refusal.versionNotFound(
                    table,
                    "there is no version or tag '%s'. Its tags are %s."
                        .formatted(name, names(tags))));
  }

  /** Where a branch is, or the table itself for {@code main}. */
  public TableRef branch(String name) {
    return place(exactName(name));
  }

  /** Lance writes a branch's first version before it records the branch, and deletes it after. */
  private boolean isUnfinished(String name) {
    return isValid(name)
        && !name.equalsIgnoreCase(MAIN)
        && names(branches()).stream().noneMatch(name::equalsIgnoreCase)
        && (LocalRefs.isClaimed(place(name).location())
            || Snapshot.findLatest(place(name)).isPresent());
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
      throw Refusal.invalidArgument(
          table,
          "the tag '%s' would be read as a version number. Put a letter in it.".formatted(name));
    }
    Ref here = here();
    if (!table.location().isLocal()) {
      change("tag", dataset -> dataset.tags().create(name, here));
    } else if (!snapshot.attempt(
        "tag",
        () -> LocalRefs.createTag(place(MAIN).location(), name, snapshot, here.getBranchName()))) {
      throw taken("tag", name);
    }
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
    Location place = place(name).location();
    if (place.isLocal()
        ? !table.call("branch", () -> LocalRefs.claimBranch(place))
        : isUnfinished(name)) {
      throw Refusal.inUse(
          table,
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
    FileModes.followUmask(
        place(MAIN).location(), List.of("." + TREE + name, "_refs/branches/" + name + ".json"));
  }

  public Entry dropBranch(String name) {
    if (isUnfinished(name)) {
      long version = Snapshot.findLatest(place(name)).map(Snapshot::version).orElse(0L);
      TableDirectory.drop(place(name));
      return new Entry(name, MAIN, version, Optional.empty());
    }
    Entry branch = requireBranch(name);
    List<String> dependents =
        Stream.concat(tags().stream(), branches().stream())
            .filter(ref -> ref.branch().equals(branch.name()))
            .map(Entry::name)
            .toList();
    if (!dependents.isEmpty()) {
      throw Refusal.inUse(
          table,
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
    FileModes.followUmask(target.location(), List.of("_transactions", "_versions"));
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
      throw Refusal.invalidArgument(
          table,
          "a %s cannot be named '%s'. Use letters, digits, '_', '-' and single dots."
              .formatted(kind, name));
    }
    if (names(taken).stream().anyMatch(name::equalsIgnoreCase)) {
      throw taken(kind, name);
    }
  }

  private Refusal taken(String kind, String name) {
    return Refusal.alreadyExists(
        table,
        "it has a %s '%s' already. Drop that, or choose another name.".formatted(kind, name));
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
