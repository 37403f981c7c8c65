package dev.sparklance.index;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.AdoptedFiles;
import dev.sparklance.engine.index.BtreeParts;
import dev.sparklance.engine.index.IndexDefinition;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.engine.index.IndexFiles;
import dev.sparklance.engine.index.TextIndex;
import dev.sparklance.engine.index.VectorModel;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.engine.workaround.StaleEntries;
import dev.sparklance.error.Refusal;
import dev.sparklance.filter.Filter;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.filter.Operator;
import dev.sparklance.option.Options;
import dev.sparklance.scan.TableState;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.IndexSegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Brings an index up to date: with only the new rows where that is right, and otherwise anew. */
public final class IndexRefresh {
  private static final String OPERATION = "refresh_index";

  /** Beyond these, a vector index's centroids or its many segments would slow its searches. */
  private static final int MAX_GROWTH = 4;

  private static final int MAX_REFRESHES = 32;

  /**
   * What was done to an index.
   *
   * @param action unchanged, extended, rebuilt, emptied or skipped
   * @param reason why it was skipped
   */
  public record Outcome(
      String index, String action, long rowsIndexed, long version, Optional<String> reason) {}

  private final IndexEntry index;
  private final Snapshot snapshot;
  private final Options options;
  private final IndexBuild build;

  private IndexRefresh(IndexEntry index, Options options) {
    this.index = index;
    this.snapshot = index.snapshot();
    this.options = options;
    this.build = new IndexBuild(snapshot, index.definition());
  }

  /** Refreshes one index or all, each in a commit of its own. */
  public static List<Outcome> run(TableState table, Optional<String> only, boolean rebuild) {
    Snapshot snapshot = table.snapshot();
    List<IndexEntry> all = IndexEntry.all(snapshot);
    if (only.isPresent()) {
      IndexEntry index =
          IndexEntry.named(snapshot, only.get())
              .orElseThrow(
                  () ->
                      Refusal.invalidArgument(
                          snapshot.table(),
                          "there is no index '%s'. Its indexes are %s."
                              .formatted(only.get(), all.stream().map(IndexEntry::name).toList())));
      return List.of(new IndexRefresh(index, table.options()).refresh(rebuild));
    }
    List<Outcome> outcomes = new ArrayList<>();
    for (IndexEntry index : all) {
      try {
        outcomes.add(new IndexRefresh(index, table.options()).refresh(rebuild));
      } catch (Refusal refusal) {
        // One index that cannot be built must not hold up the others.
        outcomes.add(skipped(snapshot, index.name(), refusal.getMessage()));
      }
    }
    unlisted(snapshot)
        .forEach(
            (name, covers) ->
                outcomes.add(
                    covers
                        ? new Outcome(name, "unchanged", 0, snapshot.version(), Optional.empty())
                        : skipped(
                            snapshot,
                            name,
                            "A newer Lance built it, in a format that Spark cannot read. Refresh it"
                                + " with that client.")));
    return outcomes;
  }

  /** The indexes that lack some rows of a version. */
  public static List<String> incomplete(Snapshot snapshot) {
    return Stream.concat(
            IndexEntry.all(snapshot).stream()
                .filter(index -> !index.uncovered().isEmpty())
                .map(IndexEntry::name),
            unlisted(snapshot).entrySet().stream()
                .filter(covers -> !covers.getValue())
                .map(Map.Entry::getKey))
        .sorted()
        .toList();
  }

  /** The indexes that lance-core hides, and whether each covers all rows. */
  private static Map<String, Boolean> unlisted(Snapshot snapshot) {
    Map<String, RoaringBitmap> covered = new TreeMap<>();
    snapshot.unreadableIndexes().stream()
        .filter(index -> !snapshot.lists(index))
        .forEach(
            index ->
                covered.merge(
                    index.name(),
                    index.fragmentIds(),
                    (one, other) -> RoaringBitmap.or(one, other)));
    Map<String, Boolean> covers = new TreeMap<>();
    covered.forEach(
        (name, ids) ->
            covers.put(
                name,
                ids.contains(RoaringBitmap.bitmapOf(DataFragment.ids(snapshot.fragments())))));
    return covers;
  }

  private static Outcome skipped(Snapshot snapshot, String index, String reason) {
    return new Outcome(index, "skipped", 0, snapshot.version(), Optional.of(reason));
  }

  /** Refuses a table that has an index which Spark cannot build again. */
  public static void requireRebuildable(Snapshot snapshot) {
    IndexEntry.all(snapshot).stream()
        .filter(index -> !index.segments().isEmpty())
        .forEach(index -> IndexColumns.requireSuited(snapshot, index.definition()));
  }

  private Outcome refresh(boolean rebuild) {
    boolean holdsRemovedRows = index.segments().stream().anyMatch(this::holdsRemovedRows);
    boolean anew = !snapshot.fragments().isEmpty() && (rebuild || isUnusable());
    if (index.uncovered().isEmpty()
        && !holdsRemovedRows
        && !anew
        && !(rebuild && !index.segments().isEmpty())) {
      return new Outcome(index.name(), "unchanged", 0, snapshot.version(), Optional.empty());
    }
    IndexColumns.requireSuited(snapshot, index.definition());
    if (snapshot.fragments().isEmpty()) {
      return commit("emptied", List.of(), List.of(), index.segments());
    }
    Optional<Outcome> extended =
        anew || isOutgrown() || isRemapPending() ? Optional.empty() : extend();
    return extended.orElseGet(
        () -> commit("rebuilt", snapshot.fragments(), build.whole(), index.segments()));
  }

  private Optional<Outcome> extend() {
    if (index.isVector()) {
      return mayHoldOldValues() ? Optional.empty() : extendVectors();
    }
    if (index.segments().size() > 1) {
      return Optional.empty();
    }
    UUID id = StaleEntries.newSegmentId();
    if (!adoptInto(id)) {
      IndexFiles.discard(snapshot.table(), id);
      return Optional.empty();
    }
    return extendedBy(
        index.uncovered(),
        List.of(build.merged(id, index.uncovered(), index.covered())),
        index.segments());
  }

  /** The index stays one segment, since with two lance-core's optimize fails on a btree. */
  private boolean adoptInto(UUID id) {
    IndexSegment segment = index.segments().get(0);
    return switch (index.definition().type()) {
      case "btree" -> new BtreeParts(snapshot, index.column(), id).adopt(segment);
      case "bitmap", IndexDefinition.FULL_TEXT ->
          !holdsRemovedRows(segment) && !mayHoldOldValues() && new AdoptedFiles(index, id).adopt();
      default -> false;
    };
  }

  /** Nothing if another release of Lance wrote the rest of the index, in another format. */
  private Optional<Outcome> extendedBy(
      List<DataFragment> fresh, List<IndexSegment> added, List<IndexSegment> removed) {
    if (added.stream().anyMatch(each -> each.format() != index.segments().get(0).format())) {
      added.forEach(segment -> IndexFiles.discard(snapshot.table(), segment.id()));
      return Optional.empty();
    }
    return Optional.of(commit("extended", fresh, added, removed));
  }

  private Optional<Outcome> extendVectors() {
    List<IndexSegment> removed = index.segments().stream().filter(this::holdsRemovedRows).toList();
    List<IndexSegment> kept = new ArrayList<>(index.segments());
    kept.removeAll(removed);
    List<DataFragment> fresh =
        new IndexEntry(snapshot, index.name(), index.column(), kept).uncovered();
    return VectorModel.of(index, build.vectorField())
        .flatMap(model -> extendedBy(fresh, build.vectors(fresh, model), removed));
  }

  private Outcome commit(
      String action,
      List<DataFragment> read,
      List<IndexSegment> added,
      List<IndexSegment> removed) {
    return new Outcome(
        index.name(),
        action,
        DataFragment.liveRows(read),
        build.commit(added, removed, OPERATION, options),
        Optional.empty());
  }

  /**
   * A segment with rows of a removed fragment would keep deleted values on disk after a cleanup has
   * removed their files.
   */
  private boolean holdsRemovedRows(IndexSegment segment) {
    return !snapshot.fragmentsById().keySet().containsAll(segment.fragmentIds());
  }

  /** Whether queries pass the index over. */
  private boolean isUnusable() {
    if (index.isText()) {
      return index.uncovered().isEmpty() && TextIndex.open(index).isEmpty();
    }
    return StaleEntries.areIn(index)
        || index.segments().stream()
            .anyMatch(
                segment ->
                    segment.type().equals(IndexDefinition.JSON_INDEX)
                        && !StaleEntries.isOurs(segment));
  }

  private boolean isRemapPending() {
    return index.segments().stream()
        .anyMatch(segment -> IndexFiles.mayHoldOldAddresses(snapshot, segment));
  }

  private boolean isOutgrown() {
    List<DataFragment> covered = index.covered();
    return covered.isEmpty()
        || index.fragmentIds().size() > MAX_GROWTH * covered.size()
        || index.segments().stream().map(IndexSegment::builtOn).distinct().count() >= MAX_REFRESHES
        || (index.isVector()
            && DataFragment.liveRows(index.uncovered())
                > MAX_GROWTH * DataFragment.liveRows(covered));
  }

  /** Whether the index may have entries for the uncovered rows, which would then be in it twice. */
  private boolean mayHoldOldValues() {
    int lastCovered = Collections.max(index.fragmentIds());
    // A column that was updated in place has a file of its own.
    boolean updatedInPlace =
        index.uncovered().stream()
            .anyMatch(fragment -> fragment.id() < lastCovered || fragment.files().size() > 1);
    return updatedInPlace || (snapshot.capabilities().keepsRowIds() && hasOlderRows());
  }

  /** Other clients' updates keep a stable row id. */
  private boolean hasOlderRows() {
    long builtOn = index.segments().stream().mapToLong(IndexSegment::builtOn).max().orElseThrow();
    return Batches.anyMatch(
        snapshot,
        index.uncovered().stream().map(DataFragment::id).toList(),
        new Filter.Comparison(FilterColumn.CREATED_AT_VERSION, Operator.AT_MOST, builtOn));
  }
}
