package dev.sparklance.engine.commit;

import dev.sparklance.engine.file.LanceFragments;
import dev.sparklance.engine.index.LanceIndexes;
import dev.sparklance.engine.workaround.SchemaOperations;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.Operation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.jspecify.annotations.Nullable;
import org.lance.operation.Append;
import org.lance.operation.CreateIndex;
import org.lance.operation.Delete;
import org.lance.operation.Restore;
import org.lance.operation.Rewrite;
import org.lance.operation.RewriteGroup;
import org.lance.operation.Update;
import org.lance.operation.UpdateConfig;
import org.lance.operation.UpdateMap;

/** Converts our operations to those of lance-core. */
final class LanceOperations {
  private LanceOperations() {}

  /** {@code movesIds} says whether the rows that a rewrite moves keep their ids. */
  static org.lance.operation.Operation of(Operation operation, boolean movesIds) {
    if (operation instanceof Operation.Append append) {
      return Append.builder().fragments(LanceFragments.toLance(append.added())).build();
    } else if (operation instanceof Operation.Overwrite overwrite) {
      return SchemaOperations.overwrite(
          overwrite.schema(),
          LanceFragments.toLance(overwrite.fragments()),
          overwrite.properties());
    } else if (operation instanceof Operation.Merge merge) {
      return SchemaOperations.merge(
          merge.schema(),
          LanceFragments.toLance(ListUtils.union(merge.fragments(), merge.added())));
    } else if (operation instanceof Operation.Delete delete) {
      return Delete.builder()
          .deletedFragmentIds(longs(delete.removed()))
          .updatedFragments(LanceFragments.toLance(delete.changed()))
          .predicate(delete.statement())
          .build();
    } else if (operation instanceof Operation.Update update) {
      return update(update);
    } else if (operation instanceof Operation.Rewrite rewrite) {
      return Rewrite.builder()
          .groups(
              rewrite.groups().stream()
                  .flatMap(
                      group ->
                          movesIds
                              ? oneByOne(group)
                              : Stream.of(group(group.before(), group.after())))
                  .toList())
          .rewrittenIndices(List.of())
          .build();
    } else if (operation instanceof Operation.CreateIndex index) {
      return CreateIndex.builder()
          .withNewIndices(index.added().stream().map(LanceIndexes::toLance).toList())
          .withRemovedIndices(index.removed().stream().map(LanceIndexes::toLance).toList())
          .build();
    } else if (operation instanceof Operation.UpdateConfig config) {
      Map<String, @Nullable String> updates = new HashMap<>();
      config.entries().forEach((key, value) -> updates.put(key, value.orElse(null)));
      return UpdateConfig.builder()
          .configUpdates(UpdateMap.builder().updates(updates).replace(false).build())
          .build();
    }
    return Restore.builder().version(((Operation.Restore) operation).version()).build();
  }

  private static Update update(Operation.Update update) {
    Update.Builder builder =
        Update.builder()
            .removedFragmentIds(longs(update.removed()))
            .updatedFragments(LanceFragments.toLance(update.changed()))
            .newFragments(LanceFragments.toLance(update.added()));
    if (!update.rewrittenFields().isEmpty()) {
      builder
          .updateMode(Optional.of(Update.UpdateMode.RewriteColumns))
          .fieldsModified(update.rewrittenFields().stream().mapToLong(id -> id).toArray());
    }
    return builder.build();
  }

  /**
   * With stable row ids, lance-core refuses a group that an index segment covers only in part,
   * though the commit drops that segment. A group of one fragment is never such a group.
   */
  private static Stream<RewriteGroup> oneByOne(Operation.Rewrite.Group whole) {
    return IntStream.range(0, whole.before().size())
        .mapToObj(i -> group(whole.before().subList(i, i + 1), i == 0 ? whole.after() : List.of()));
  }

  private static RewriteGroup group(List<DataFragment> before, List<DataFragment> after) {
    return RewriteGroup.builder()
        .oldFragments(LanceFragments.toLance(before))
        .newFragments(LanceFragments.toLance(after))
        .build();
  }

  private static List<Long> longs(List<Integer> ids) {
    return ids.stream().map(Integer::longValue).toList();
  }
}
