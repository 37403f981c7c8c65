package dev.sparklance.table;

import dev.sparklance.option.FileFormat;
import dev.sparklance.schema.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What one commit does to the version before it. Each kind is one of Lance's transactions. */
public sealed interface Operation {
  /** An operation that gives the table a schema. */
  sealed interface WithSchema extends Operation {
    TableSchema schema();
  }

  record Append(List<DataFragment> added) implements Operation {}

  /**
   * Creates a table, or replaces its schema and rows. Lance numbers the fields anew and drops all
   * indexes.
   *
   * @param countsManifestsDown whether a new table names its manifests so that the latest is listed
   *     first
   */
  record Overwrite(
      TableSchema schema,
      List<DataFragment> fragments,
      Map<String, String> properties,
      FileFormat format,
      boolean stableRowIds,
      boolean countsManifestsDown)
      implements WithSchema {}

  /**
   * Gives the table a schema, whose fields all have ids, and may change its rows too.
   *
   * @param fragments all that it has, with their files, even those that are {@code removed}
   * @param added with their ids, and their stable row ids if the table has those
   */
  record Merge(
      TableSchema schema,
      List<DataFragment> fragments,
      List<Integer> removed,
      List<DataFragment> added)
      implements WithSchema {
    public Merge(TableSchema schema, List<DataFragment> fragments) {
      this(schema, fragments, List.of(), List.of());
    }
  }

  /** Removes some fragments, and gives others a new deletion file. */
  record Delete(List<Integer> removed, List<DataFragment> changed, String statement)
      implements Operation {}

  /**
   * Removes, changes and adds fragments.
   *
   * @param rewrittenFields those of which the changed fragments have new values, for indexes to
   *     forget
   */
  record Update(
      List<Integer> removed,
      List<DataFragment> changed,
      List<DataFragment> added,
      List<Integer> rewrittenFields)
      implements Operation {}

  /** Moves rows to new fragments. */
  record Rewrite(List<Group> groups) implements Operation {
    /** Fragments, and those that now hold their live rows. */
    public record Group(List<DataFragment> before, List<DataFragment> after) {}

    public List<Integer> removed() {
      return groups.stream()
          .flatMap(group -> group.before().stream())
          .map(DataFragment::id)
          .toList();
    }
  }

  record CreateIndex(List<IndexSegment> added, List<IndexSegment> removed) implements Operation {}

  /** Sets table properties. An empty value removes its key. */
  record UpdateConfig(Map<String, Optional<String>> entries) implements Operation {}

  record Restore(long version) implements Operation {}
}
