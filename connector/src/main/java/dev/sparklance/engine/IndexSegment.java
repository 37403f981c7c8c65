package dev.sparklance.engine;

import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import org.lance.index.Index;

/**
 * One part of an index, with files of its own. No two segments of an index cover the same fragment.
 *
 * @param fragmentIds those that it was built on, of which some may be gone
 * @param builtOn the version whose rows it holds
 * @param details Lance's own record of its parameters, in Base64
 */
public record IndexSegment(
    String name,
    String type,
    List<Integer> fieldIds,
    Set<Integer> fragmentIds,
    UUID id,
    long builtOn,
    int format,
    String details)
    implements Serializable {

  private static final String UNKNOWN = "unknown";

  public static IndexSegment of(Index index) {
    return new IndexSegment(
        index.name(),
        index.indexType() == null ? UNKNOWN : index.indexType().toString().toLowerCase(Locale.ROOT),
        List.copyOf(index.fields()),
        Set.copyOf(index.fragments().orElse(List.of())),
        index.uuid(),
        index.datasetVersion(),
        index.indexVersion(),
        index.indexDetails().map(Base64.getEncoder()::encodeToString).orElse(""));
  }

  public boolean isVector() {
    return type.equals("vector") || type.startsWith("ivf_");
  }

  public boolean isText() {
    return type.equals("inverted");
  }

  /** An old writer recorded no details, and so no type, but lance-core reads its indexes. */
  boolean hasKnownType() {
    return !type.equals(UNKNOWN) || details.isEmpty();
  }

  /** Whether Lance keeps this for its own purposes. */
  public boolean isInternal() {
    return name.startsWith("__lance_") || fieldIds.isEmpty();
  }

  public IndexSegment covering(Set<Integer> fragments) {
    return new IndexSegment(
        name, type, fieldIds, Set.copyOf(fragments), id, builtOn, format, details);
  }

  /** This segment as a commit names it. */
  public Index metadata() {
    Index.Builder index =
        Index.builder()
            .uuid(id)
            .name(name)
            .fields(new ArrayList<>(fieldIds))
            .fragments(new ArrayList<>(fragmentIds))
            .datasetVersion(builtOn)
            .indexVersion(format)
            .createdAt(Instant.now());
    if (!details.isEmpty()) {
      index.indexDetails(Base64.getDecoder().decode(details));
    }
    return index.build();
  }
}
