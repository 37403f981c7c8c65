package dev.sparklance.commit;

import dev.sparklance.commit.change.Change;
import dev.sparklance.commit.conflict.ConcurrentCommit;
import dev.sparklance.engine.ConflictException;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.ref.History;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.TableMetadata;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Shows a change the commits that others have made since its base, each of them once. */
public final class ConcurrentCommits {
  private final Change change;
  private final TableRef table;
  private Optional<Snapshot> shown;
  private boolean historyIsWhole = true;
  private boolean anyWasRead;

  ConcurrentCommits(Change change) {
    this.change = change;
    table = change.table();
    shown = change.base();
  }

  /** Has the change check the commits up to a version. Returns whether it read any of them. */
  boolean checkUpTo(Snapshot latest) {
    if (shown.isEmpty() || shown.get().isSameVersion(latest)) {
      return false;
    }
    Snapshot last = shown.get();
    requireSameTable(last, latest);
    anyWasRead = false;
    Stored before = new Stored(last.version(), null);
    for (long version = last.version() + 1; version <= latest.version(); version++) {
      Stored commit = new Stored(version, before);
      change.check(commit);
      before = commit;
    }
    shown = Optional.of(latest);
    return anyWasRead;
  }

  /**
   * If a cleanup has removed the last version seen, the change's own files are the evidence, since
   * a DROP would have deleted them.
   */
  private void requireSameTable(Snapshot last, Snapshot latest) {
    Optional<Snapshot> found = Snapshot.find(table, last.version());
    historyIsWhole &= found.isPresent();
    if (latest.version() <= last.version()
        || !found
            .map(last::isSameVersion)
            .orElseGet(() -> TableDirectory.holds(table, change.written()))) {
      throw new ConflictException(table, "a concurrent DROP and re-creation of the table");
    }
  }

  private final class Stored implements ConcurrentCommit {
    private final long version;
    private final @Nullable Stored previous;
    private Optional<Snapshot> snapshot = Optional.empty();
    private Optional<History.Origin> origin = Optional.empty();

    Stored(long version, @Nullable Stored previous) {
      this.version = version;
      this.previous = previous;
    }

    @Override
    public long version() {
      return version;
    }

    @Override
    public Optional<History.Origin> findOrigin() {
      origin = origin.or(() -> find().flatMap(History::origin));
      return origin;
    }

    @Override
    public History.Origin origin() {
      if (!historyIsWhole) {
        throw new ConflictException(
            table, "a cleanup, or a DROP and re-creation, that removed the version it had read");
      }
      return findOrigin().orElseThrow(this::cleanedUp);
    }

    @Override
    public TableMetadata before() {
      return Objects.requireNonNull(previous).after();
    }

    @Override
    public TableMetadata after() {
      return find().orElseThrow(this::cleanedUp).metadata();
    }

    private Optional<Snapshot> find() {
      anyWasRead = true;
      snapshot = snapshot.or(() -> Snapshot.find(table, version));
      return snapshot;
    }

    private ConflictException cleanedUp() {
      return new ConflictException(
          table,
          "a concurrent commit (version %d) whose record a cleanup has removed".formatted(version));
    }
  }
}
