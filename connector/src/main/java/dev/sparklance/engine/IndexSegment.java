package dev.sparklance.engine;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.lance.index.Index;

/** One part of an index. An index has a segment for each time that rows were added to it. */
public record IndexSegment(
    String name, String type, List<Integer> fieldIds, Set<Integer> fragmentIds) {
  static IndexSegment of(Index index) {
    return new IndexSegment(
        index.name(),
        String.valueOf(index.indexType()).toLowerCase(Locale.ROOT),
        List.copyOf(index.fields()),
        Set.copyOf(index.fragments().orElse(List.of())));
  }
}
