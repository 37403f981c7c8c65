package dev.sparklance.engine;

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

  /** Whether lance-core can build this type without committing it by itself. */
  public static boolean canWrite(String type) {
    return type.matches("btree|bitmap|fts|zonemap|ivf_(flat|(hnsw_)?(pq|sq))");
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
          return segment;
        });
  }

  /** Writes one part of a scalar or text segment, named after its first fragment. */
  public IndexSegment writePart(UUID segment, List<Integer> fragments) {
    IndexDefinition part =
        index.type().equals("bitmap") ? index.with("shard_id", fragments.get(0)) : index;
    return snapshot.attempt("index", () -> write(segment, fragments, params(part)));
  }

  /** Makes one segment of the parts. */
  public void mergeParts(UUID segment) {
    if (index.type().equals("zonemap")) {
      return;
    }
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
    return IndexParams.builder()
        .setScalarIndexParams(
            ScalarIndexParams.create(
                index.isText() ? "inverted" : index.type(),
                IndexDefinition.JSON.valueToTree(index.options()).toString()))
        .build();
  }

  /** Naming the fragments is what keeps lance-core from committing. */
  private IndexSegment write(UUID id, List<Integer> fragments, IndexParams params) {
    try (Dataset dataset = Datasets.openPrivate(snapshot)) {
      return IndexSegment.of(
          dataset.createIndex(
              IndexOptions.builder(List.of(ScanRequest.projected(index.column())), type(), params)
                  .withIndexName(index.name())
                  .withIndexUUID(id.toString())
                  .withFragmentIds(new ArrayList<>(fragments))
                  .replace(true)
                  .build()));
    }
  }

  private IndexType type() {
    return index.isText()
        ? IndexType.INVERTED
        : IndexType.valueOf(index.type().toUpperCase(Locale.ROOT));
  }
}
