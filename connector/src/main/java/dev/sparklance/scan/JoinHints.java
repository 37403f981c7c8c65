package dev.sparklance.scan;

import dev.sparklance.filter.Filter;
import java.util.Set;
import org.apache.commons.collections4.SetUtils;

/**
 * What planning has learnt of the tables that a scan is joined to.
 *
 * @param keys a filter that the rows pass which can match theirs
 * @param settled the columns for which Spark's runtime filters would add nothing to it
 */
public record JoinHints(Filter keys, Set<String> settled) {
  public static final JoinHints NONE = new JoinHints(Filter.all(), Set.of());

  public JoinHints and(Filter more) {
    return new JoinHints(keys.and(more), settled);
  }

  public JoinHints settling(String column) {
    return plus(new JoinHints(Filter.all(), Set.of(column)));
  }

  JoinHints plus(JoinHints more) {
    return new JoinHints(keys.and(more.keys), SetUtils.union(settled, more.settled).toSet());
  }
}
