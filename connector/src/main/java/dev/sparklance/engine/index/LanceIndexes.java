package dev.sparklance.engine.index;

import dev.sparklance.table.IndexSegment;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import org.lance.index.Index;

/**
 * Converts index segments to the form in which lance-core takes them, and from the one that it
 * gives.
 */
public final class LanceIndexes {
  private LanceIndexes() {}

  public static IndexSegment of(Index index) {
    return new IndexSegment(
        index.name(),
        index.indexDetails().map(IndexDetails::typeOf).orElse(IndexSegment.UNKNOWN),
        List.copyOf(index.fields()),
        Set.copyOf(index.fragments().orElse(List.of())),
        index.uuid(),
        index.datasetVersion(),
        index.indexVersion(),
        index.indexDetails().map(Base64.getEncoder()::encodeToString).orElse(""));
  }

  public static Index toLance(IndexSegment segment) {
    Index.Builder index =
        Index.builder()
            .uuid(segment.id())
            .name(segment.name())
            .fields(new ArrayList<>(segment.fieldIds()))
            .fragments(new ArrayList<>(segment.fragmentIds()))
            .datasetVersion(segment.builtOn())
            .indexVersion(segment.format())
            .createdAt(Instant.now());
    if (!segment.details().isEmpty()) {
      index.indexDetails(Base64.getDecoder().decode(segment.details()));
    }
    return index.build();
  }
}
