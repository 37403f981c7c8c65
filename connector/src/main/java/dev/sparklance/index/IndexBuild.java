package dev.sparklance.index;

import dev.sparklance.commit.CommitUnknownException;
import dev.sparklance.commit.Committer;
import dev.sparklance.commit.change.IndexChange;
import dev.sparklance.commit.change.IndexRecordChange;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexDefinition;
import dev.sparklance.engine.index.IndexFiles;
import dev.sparklance.engine.index.IndexWriter;
import dev.sparklance.engine.index.JsonKeys;
import dev.sparklance.engine.index.VectorField;
import dev.sparklance.engine.index.VectorModel;
import dev.sparklance.engine.workaround.StaleEntries;
import dev.sparklance.option.Options;
import dev.sparklance.spark.Cluster;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.IndexSegment;
import dev.sparklance.table.Operation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds an index's segments on the executors, and commits them once. */
final class IndexBuild {
  private final Snapshot snapshot;
  private final IndexDefinition index;
  private final IndexWriter writer;

  IndexBuild(Snapshot snapshot, IndexDefinition index) {
    this.snapshot = snapshot;
    this.index = index;
    this.writer = new IndexWriter(snapshot, index);
  }

  /** Segments for all rows. */
  List<IndexSegment> whole() {
    if (index.isVector()) {
      IndexDefinition settled = VectorModel.settle(snapshot, index, vectorField());
      IndexBuild build = new IndexBuild(snapshot, settled);
      return VectorModel.isShared(settled, vectorField())
          ? build.vectors(snapshot.fragments(), VectorModel.train(snapshot, settled, vectorField()))
          : build.inOneTask();
    } else if (!IndexWriter.hasParts(index.type())) {
      return inOneTask();
    }
    IndexBuild build =
        index.type().equals(IndexDefinition.JSON_INDEX)
            ? new IndexBuild(snapshot, withKeyType())
            : this;
    return List.of(build.merged(StaleEntries.newSegmentId(), snapshot.fragments(), List.of()));
  }

  private List<IndexSegment> inOneTask() {
    return Cluster.map(List.of(writer), IndexWriter::writeWhole);
  }

  /** All parts of a JSON index must have keys of one type, which takes a job to find. */
  private IndexDefinition withKeyType() {
    JsonKeys keys = JsonKeys.of(snapshot, index);
    return index.with(
        JsonKeys.TYPE,
        Cluster.map(FragmentGroup.deal(snapshot.fragments()), group -> keys.typeIn(group.ids()))
            .stream()
            .reduce(JsonKeys.Type.NONE, JsonKeys.Type::with)
            .name());
  }

  /** One segment from each task. */
  List<IndexSegment> vectors(List<DataFragment> fragments, VectorModel model) {
    IndexWriter shipped = writer;
    return Cluster.map(
        FragmentGroup.deal(fragments), group -> shipped.writeSegment(group.ids(), model));
  }

  /** One segment from the parts of all tasks, and from any that lie in its folder already. */
  IndexSegment merged(UUID id, List<DataFragment> fragments, List<DataFragment> alreadyThere) {
    IndexWriter shipped = writer;
    try {
      List<IndexSegment> parts =
          Cluster.map(FragmentGroup.deal(fragments), group -> shipped.writeParts(id, group.ids()));

      IndexSegment segment =
          parts.isEmpty() ? writer.describe(id, alreadyThere.get(0).id()) : parts.get(0);
      IndexFiles.requireWhole(snapshot.table(), id);
      writer.mergeParts(id);
      return segment.covering(
          Stream.concat(alreadyThere.stream(), fragments.stream())
              .map(DataFragment::id)
              .collect(Collectors.toSet()));
    } catch (Exception e) {
      IndexFiles.discard(snapshot.table(), id);
      throw e;
    }
  }

  VectorField vectorField() {
    return VectorField.require(
        snapshot.table(), snapshot.schema().find(index.column()).orElseThrow());
  }

  long commit(
      List<IndexSegment> added, List<IndexSegment> removed, String operation, Options options) {
    // An index without segments lives on as its definition.
    Map<String, Optional<String>> definitions =
        added.isEmpty() ? IndexRecordChange.properties(List.of(index), List.of()) : Map.of();
    try {
      added.forEach(segment -> IndexFiles.requireWhole(snapshot.table(), segment.id()));
      return Committer.commit(
              new IndexChange(
                  snapshot,
                  index.name(),
                  new Operation.CreateIndex(added, removed),
                  definitions,
                  operation),
              options)
          .orElseThrow()
          .version();
    } catch (CommitUnknownException e) {
      throw e;
    } catch (RuntimeException e) {
      added.forEach(segment -> IndexFiles.discard(snapshot.table(), segment.id()));
      throw e;
    }
  }
}
