package dev.sparklance.maintenance;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.schema.Fields;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Chooses the fragments that are worth rewriting, and which of them to merge. */
public final class CompactionPlanner {
  private final Snapshot snapshot;
  private final long maxRows;
  private final long maxBytes;
  private final double deletedShare;
  private final Set<Integer> fieldIds;

  public CompactionPlanner(Snapshot snapshot, Options options) {
    this.snapshot = snapshot;
    maxRows = options.get(Settings.MAX_ROWS_PER_FILE);
    maxBytes = options.get(Settings.MAX_BYTES_PER_FILE);
    deletedShare = options.get(Settings.COMPACT_DELETED_PERCENT) / 100.0;
    fieldIds = snapshot.schema().flatten().map(Fields::id).collect(Collectors.toSet());
  }

  /** Groups that each fill at most one file. */
  public List<List<DataFragment>> groups() {
    return pack(
            snapshot.fragments().stream()
                .filter(fragment -> isSmall(fragment) || holdsWaste(fragment))
                .toList())
        .stream()
        .filter(group -> group.size() > 1 || holdsWaste(group.get(0)))
        .toList();
  }

  /** Whether a rewrite gained anything. Some values make the writer end files early. */
  boolean isBetter(List<DataFragment> before, List<DataFragment> after) {
    return after.size() < before.size() || before.stream().anyMatch(this::holdsWaste);
  }

  /** Whether its files hold values of a column that was dropped or rewritten. */
  public boolean holdsOldColumns(DataFragment fragment) {
    return fragment.fieldIds().anyMatch(id -> !fieldIds.contains(id));
  }

  private boolean holdsWaste(DataFragment fragment) {
    long deleted = fragment.storedRows() - fragment.liveRows();
    return (deleted > 0 && deleted >= deletedShare * fragment.storedRows())
        || holdsOldColumns(fragment);
  }

  private boolean isSmall(DataFragment fragment) {
    return fill(fragment) < 0.5;
  }

  /**
   * The share of a file that its rows take. The writer counts bytes before encoding, and blobs too.
   */
  private double fill(DataFragment fragment) {
    return Math.max(
        (double) fragment.liveRows() / maxRows,
        (double) fragment.bytes()
            / maxBytes
            * fragment.liveRows()
            / Math.max(1, fragment.storedRows()));
  }

  private List<List<DataFragment>> pack(List<DataFragment> fragments) {
    List<List<DataFragment>> groups = new ArrayList<>();
    double filled = 0;
    for (DataFragment fragment : fragments) {
      if (groups.isEmpty() || filled + fill(fragment) > 1 + 1e-9) {
        groups.add(new ArrayList<>());
        filled = 0;
      }
      groups.get(groups.size() - 1).add(fragment);
      filled += fill(fragment);
    }
    return groups;
  }
}
