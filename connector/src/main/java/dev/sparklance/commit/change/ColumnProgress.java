package dev.sparklance.commit.change;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * The fragments that a change of columns has worked on. Work on a fragment holds as long as the
 * fragment keeps its files, so after a race only the fragments that are new to us are worked on.
 *
 * <p>A steady stream of appends adds fragments faster than Spark runs a job. So once a few jobs
 * have failed to catch up, the driver does the work itself.
 */
final class ColumnProgress {
  /** The job for the base version, and two for what arrived meanwhile. */
  private static final int JOBS_BEFORE_DRIVER = 3;

  private static final int JOBS_BEFORE_GIVING_UP = 8;
  private static final long MOST_DRIVER_ROWS = 50_000;
  private static final long MOST_DRIVER_BYTES = 32 << 20;

  private record Done(DataFragment source, List<DataFragment> files) {}

  private final List<ColumnWork> work;
  private final Map<Integer, Done> done = new HashMap<>();
  private final List<DataFragment> written = new ArrayList<>();
  private Optional<List<ColumnWork>> onDriver = Optional.empty();
  private int rounds;

  ColumnProgress(List<ColumnWork> work) {
    this.work = work;
  }

  /** Works on the fragments of a version that need it. Returns whether there were any. */
  boolean catchUp(Snapshot snapshot) {
    List<DataFragment> pending = start(snapshot);
    if (pending.isEmpty() || work.isEmpty()) {
      return false;
    }
    if (rounds++ == JOBS_BEFORE_DRIVER) {
      onDriver =
          Optional.of(work.stream().flatMap(each -> each.onDriver(snapshot).stream()).toList())
              .filter(quick -> quick.size() == work.size());
    }
    for (ColumnWork each : onDriver.filter(unused -> areFew(pending)).orElse(work)) {
      each.perform(snapshot, pending)
          .forEach(
              (id, file) -> {
                written.add(file);
                Objects.requireNonNull(done.get(id)).files().add(file);
              });
    }
    return true;
  }

  /** Whether only jobs can do the work, and many in a row have found new fragments waiting. */
  boolean cannotCatchUp() {
    return rounds >= JOBS_BEFORE_GIVING_UP && onDriver.isEmpty();
  }

  /**
   * Counts the fragments of a version that need work as done, with no new file, and returns them.
   */
  List<DataFragment> start(Snapshot snapshot) {
    List<DataFragment> pending =
        snapshot.fragments().stream().filter(fragment -> !isDone(fragment)).toList();
    skip(pending);
    return pending;
  }

  /** Counts fragments as done, with no new file. */
  void skip(List<DataFragment> fragments) {
    fragments.forEach(fragment -> done.put(fragment.id(), new Done(fragment, new ArrayList<>())));
  }

  List<DataFragment> written() {
    return written;
  }

  Set<Integer> fragmentIds() {
    return done.keySet();
  }

  /** The new files of a fragment that is done. */
  List<DataFragment> filesOf(DataFragment fragment) {
    return Objects.requireNonNull(done.get(fragment.id())).files();
  }

  /** A restore can bring back rows that we passed over as deleted. */
  private boolean isDone(DataFragment fragment) {
    Done earlier = done.get(fragment.id());
    return earlier != null
        && earlier.source().files().equals(fragment.files())
        && fragment.liveRows() <= earlier.source().liveRows();
  }

  private static boolean areFew(List<DataFragment> fragments) {
    return DataFragment.liveRows(fragments) <= MOST_DRIVER_ROWS
        && fragments.stream().mapToLong(DataFragment::bytes).sum() <= MOST_DRIVER_BYTES;
  }
}
