package dev.sparklance.index;

import dev.sparklance.commit.Committer;
import dev.sparklance.commit.change.IndexChange;
import dev.sparklance.commit.change.IndexRecordChange;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.IndexDefinition;
import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.error.Refusal;
import dev.sparklance.scan.TableState;
import dev.sparklance.table.Operation;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.analysis.IndexAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchIndexException;
import org.apache.spark.sql.connector.expressions.NamedReference;
import scala.Option;

/** CREATE INDEX and DROP INDEX. */
public final class IndexStatements {
  private static final String CREATE = "create_index";
  private static final String DROP = "drop_index";

  private IndexStatements() {}

  public static void create(
      TableState table, String name, NamedReference[] columns, Map<String, String> options)
      throws IndexAlreadyExistsException {
    Snapshot snapshot = table.snapshot();
    if (IndexEntry.named(snapshot, name).isPresent()) {
      throw new IndexAlreadyExistsException(name, snapshot.table().name(), Option.empty());
    }
    IndexDefinition index = IndexRequest.define(snapshot, name, columns, options);
    for (IndexEntry other : IndexEntry.all(snapshot)) {
      if (other.column().equals(index.column())
          && ((index.isVector() && other.isVector()) || (index.isText() && other.isText()))) {
        throw Refusal.alreadyExists(
            snapshot.table(),
            "column '%s' has the index '%s' already, and a search would use only that. Drop it first."
                .formatted(String.join(".", index.column()), other.name()));
      }
    }
    if (snapshot.fragments().isEmpty() && !index.isVector()) {
      Committer.commit(
          new IndexRecordChange(snapshot, List.of(index), List.of(), CREATE), table.options());
      return;
    }
    IndexBuild build = new IndexBuild(snapshot, index);
    build.commit(build.whole(), List.of(), CREATE, table.options());
  }

  static void drop(TableState table, String name) throws NoSuchIndexException {
    Snapshot snapshot = table.snapshot();
    IndexEntry index =
        IndexEntry.named(snapshot, name)
            .orElseThrow(
                () -> new NoSuchIndexException(name, snapshot.table().name(), Option.empty()));
    List<IndexDefinition> kept =
        IndexDefinition.keptIn(snapshot).stream()
            .filter(each -> each.name().equals(index.name()))
            .toList();
    Committer.commit(
        index.segments().isEmpty()
            ? new IndexRecordChange(snapshot, List.of(), kept, DROP)
            : new IndexChange(
                snapshot,
                index.name(),
                new Operation.CreateIndex(List.of(), index.segments()),
                IndexRecordChange.properties(List.of(), kept),
                DROP),
        table.options());
  }
}
