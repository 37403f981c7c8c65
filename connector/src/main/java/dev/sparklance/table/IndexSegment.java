package dev.sparklance.table;

import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.UUID;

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

  public static final String UNKNOWN = "unknown";

  public boolean isVector() {
    return type.equals("vector");
  }

  public boolean isText() {
    return type.equals("inverted");
  }

  /** An old writer recorded no details, and so no type, but lance-core reads its indexes. */
  public boolean hasKnownType() {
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
}
