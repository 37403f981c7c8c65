package dev.sparklance.engine.index;

import dev.sparklance.engine.Datasets;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.workaround.InterleavedRowIds;
import dev.sparklance.storage.Location;
import dev.sparklance.table.IndexSegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** A full-text index as one version sees it, without the rows that were deleted or changed. */
public final class TextIndex {
  private record Key(String index) {}

  private final IndexEntry entry;
  private final List<TextPart> parts;

  private TextIndex(IndexEntry entry, List<TextPart> parts) {
    this.entry = entry;
    this.parts = parts;
  }

  /** Nothing if the index cannot give the word counts of the rows that it covers. */
  public static Optional<TextIndex> open(IndexEntry entry) {
    return SoftCache.remember(entry.snapshot(), new Key(entry.name()), () -> read(entry))
        .map(parts -> new TextIndex(entry, parts));
  }

  public IndexEntry entry() {
    return entry;
  }

  List<TextPart> parts() {
    return parts;
  }

  public List<WordCounts> count(TextQuery query) {
    return parts.parallelStream()
        .map(part -> entry.snapshot().attempt("search", () -> part.count(query)))
        .toList();
  }

  /** The covered rows that have a phrase, or had it before another client updated them. */
  public Roaring64NavigableMap withPhrase(TextQuery query) {
    Snapshot snapshot = entry.snapshot();
    try (Datasets.Lease version = Datasets.lease(snapshot)) {
      return snapshot.attempt(
          "search",
          () -> {
            Roaring64NavigableMap rowIds = new Roaring64NavigableMap();
            query.forEachRowWithPhrase(
                InterleavedRowIds.searchable(snapshot, version),
                entry.column().get(0),
                rowIds::addLong);
            return rowIds;
          });
    }
  }

  private static Optional<List<TextPart>> read(IndexEntry entry) throws Exception {
    List<TextPart> parts = new ArrayList<>();
    for (IndexSegment segment : entry.segments()) {
      Optional<List<TextPart>> found = read(entry.snapshot(), segment);
      if (found.isEmpty()) {
        return Optional.empty();
      }
      parts.addAll(found.get());
    }
    return Optional.of(parts);
  }

  private static Optional<List<TextPart>> read(Snapshot snapshot, IndexSegment segment)
      throws Exception {
    Optional<Location> folder = IndexFiles.find(snapshot, segment, TextPart.METADATA);
    if (folder.isEmpty() || IndexFiles.mayHoldOldAddresses(snapshot, segment)) {
      return Optional.empty();
    }
    Roaring64NavigableMap live = LiveRowIds.coveredBy(snapshot, segment);
    Roaring64NavigableMap seen = new Roaring64NavigableMap();
    // lance-core 7's optimize adds a row's new text beside its old one, under one stable id.
    AtomicBoolean ambiguous = new AtomicBoolean();
    return TextPart.all(
            snapshot.table(),
            folder.get(),
            rowId -> {
              if (!live.contains(rowId)) {
                return TextPart.GONE;
              }
              if (seen.contains(rowId)) {
                ambiguous.set(true);
              }
              seen.addLong(rowId);
              return rowId;
            })
        .filter(unused -> !ambiguous.get());
  }
}
