package dev.sparklance.engine.index;

import dev.sparklance.engine.Datasets;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.ScanRequest;
import dev.sparklance.engine.workaround.FileModes;
import dev.sparklance.engine.workaround.NativeEnvironment;
import dev.sparklance.engine.workaround.UncommittedIndex;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.IndexSegment;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import org.lance.Dataset;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;

/** Writes an index's files, and commits nothing. */
public record IndexWriter(Snapshot snapshot, IndexDefinition index) implements Serializable {
  /**
   * What a task holds of a full-text index before it writes a part. A word takes over 100 bytes, so
   * a part's words fit the queue that {@link NativeEnvironment} sets up. lance-core would otherwise
   * wait for room in it on a thread that it needs to empty it.
   */
  private static final int TEXT_PART_MIB = 512;

  public static boolean canWrite(String type) {
    return hasParts(type)
        || type.matches(
            "zonemap|bloom_filter|label_list|ngram|rtree|ivf_(rq|(hnsw_)?(flat|pq|sq))");
  }

  /** Whether tasks can write parts of a scalar or text index, which are then merged. */
  public static boolean hasParts(String type) {
    return type.matches("btree|bitmap|fts|json");
  }

  /** Writes one segment for all rows, on all cores of this JVM. A vector index must be settled. */
  public IndexSegment writeWhole() {
    UUID id = UUID.randomUUID();
    IndexParams params =
        index.isVector()
            ? IndexParams.builder()
                .setVectorIndexParams(
                    VectorModel.untrained(
                        index,
                        VectorField.require(
                            snapshot.table(),
                            snapshot.schema().find(index.column()).orElseThrow())))
                .build()
            : params(index);
    try {
      return snapshot.attempt(
          "index",
          () -> {
            UncommittedIndex.write(snapshot, options(id, params).build());
            share(id);
            return IndexDetails.describe(snapshot, index, id, snapshot.fragmentsById().keySet());
          });

    } catch (RuntimeException e) {
      IndexFiles.discard(snapshot.table(), id);
      throw e;
    }
  }

  /** Writes a whole segment of a vector index. */
  public IndexSegment writeSegment(List<Integer> fragments, VectorModel model) {
    // Each attempt of a task has a folder of its own.
    UUID id = UUID.randomUUID();
    return snapshot.attempt(
        "index",
        () -> {
          IndexSegment segment =
              write(
                  id,
                  fragments,
                  IndexParams.builder().setVectorIndexParams(model.params(index)).build());
          model.saveBeside(snapshot.table(), id);
          share(id);
          return segment;
        });
  }

  /** Writes the parts of a scalar or text segment for these fragments, and describes it. */
  public IndexSegment writeParts(UUID segment, List<Integer> fragments) {
    IndexSegment written =
        snapshot.attempt(
            "index",
            () ->
                switch (index.type()) {
                  case IndexDefinition.FULL_TEXT -> writeText(segment, fragments);
                  case IndexDefinition.JSON_INDEX -> writeJson(segment, fragments);
                  default -> writeSorted(segment, fragments);
                });
    share(segment);
    return written;
  }

  /** Describes a btree none of whose parts lance-core wrote, by having it write an empty one. */
  public IndexSegment describe(UUID segment, int fragment) {
    return snapshot.attempt(
        "index",
        () -> write(options(segment, List.of(fragment), params(index)).train(false).build()));
  }

  /** Makes one segment of the parts. */
  public void mergeParts(UUID segment) {

    snapshot.attempt(
        "index",
        () -> {
          try (Dataset dataset = Datasets.openPrivate(snapshot)) {
            dataset.mergeIndexMetadata(segment.toString(), type(), Optional.empty());
            return segment;
          } catch (RuntimeException e) {
            // lance-core takes a listing that failed for an empty one.
            if (String.valueOf(e.getMessage()).matches("(?s).*No .* files found.*")) {
              throw new IOException(
                  "the store did not list the parts that the tasks wrote. Check that it answers and"
                      + " allows listing, and try again",
                  e);
            }
            throw e;
          }
        });
  }

  static IndexParams params(IndexDefinition index) {
    IndexDefinition bounded =
        index.isText() ? index.with("memory_limit", TEXT_PART_MIB).with("num_workers", 1) : index;
    return IndexParams.builder()
        .setScalarIndexParams(
            ScalarIndexParams.create(
                index.isText() ? "inverted" : index.type().replace("_", ""),
                IndexDefinition.JSON.valueToTree(bounded.options()).toString()))
        .build();
  }

  /** The driver may run as another user than this task. */
  private void share(UUID segment) {
    FileModes.followUmask(snapshot.table().location(), List.of("_indices/" + segment));
  }

  private IndexSegment writeSorted(UUID segment, List<Integer> fragments) throws Exception {
    boolean btree = index.type().equals("btree");
    Optional<IndexSegment> written = Optional.empty();
    for (SortRun run : SortRun.plan(snapshot, index.column(), fragments, btree)) {
      if (run.isCut()) {
        new BtreeParts(snapshot, index.column(), segment).write(run);
      } else {
        IndexDefinition part = btree ? index : index.with("shard_id", run.fragments().get(0));
        written = Optional.of(write(segment, run.fragments(), params(part)));
      }
    }
    return written.orElseGet(() -> describe(segment, fragments.get(0)));
  }

  private IndexSegment writeJson(UUID segment, List<Integer> fragments) throws Exception {
    JsonKeys.of(snapshot, index)
        .write(new BtreeParts(snapshot, index.column(), segment), fragments);
    return IndexDetails.describe(snapshot, index, segment, fragments);
  }

  /** For rows without words lance-core writes nothing, and then finds no part to merge. */
  private IndexSegment writeText(UUID segment, List<Integer> fragments) throws Exception {
    IndexSegment written = write(segment, fragments, params(index));
    TableRef table = snapshot.table();
    Location first =
        IndexFiles.folder(table, segment)
            .child("part_" + DataFragment.address(fragments.get(0), 0) + "_" + TextPart.METADATA);
    if (!IndexFiles.exists(table, first)) {
      TextPart.writeNone(table, first, index);
    }
    return written;
  }

  private IndexSegment write(UUID id, List<Integer> fragments, IndexParams params) {
    return write(options(id, fragments, params).build());
  }

  private IndexSegment write(IndexOptions options) {
    try (Dataset dataset = Datasets.openPrivate(snapshot)) {
      return LanceIndexes.of(dataset.createIndex(options));
    }
  }

  /** Naming the fragments is what keeps lance-core from committing. */
  private IndexOptions.Builder options(UUID id, List<Integer> fragments, IndexParams params) {
    return options(id, params).withFragmentIds(new ArrayList<>(fragments));
  }

  private IndexOptions.Builder options(UUID id, IndexParams params) {
    return IndexOptions.builder(List.of(ScanRequest.projected(index.column())), type(), params)
        .withIndexName(index.name())
        .withIndexUUID(id.toString())
        .replace(true);
  }

  private IndexType type() {
    return switch (index.type()) {
      case IndexDefinition.FULL_TEXT -> IndexType.INVERTED;
      case IndexDefinition.JSON_INDEX -> IndexType.BTREE;
      case "rtree" -> IndexType.SCALAR;
      default -> IndexType.valueOf(index.type().toUpperCase(Locale.ROOT));
    };
  }
}
