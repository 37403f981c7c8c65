package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.engine.file.LanceFragments;
import dev.sparklance.table.DataFragment;
import java.util.List;
import org.lance.operation.Append;

/** Adds rows that owe nothing to the table's own, so only a change of schema stands in the way. */
public final class AppendRows extends Change {
  private final Snapshot base;
  private final FileSpec files;

  public AppendRows(Snapshot base, FileSpec files, List<DataFragment> written) {
    super(base.table(), written);
    this.base = base;
    this.files = files;
  }

  @Override
  public boolean isEmpty() {
    return written().isEmpty();
  }

  @Override
  public Proposal on(Snapshot latest) {
    if (!latest.isSameVersion(base)) {
      requireSameTable(latest);
      if (!latest.schema().storesLike(files.schema()) || latest.format() != files.format()) {
        throw conflict("a concurrent change of the table's schema or format");
      }
    }
    return proposal(written());
  }

  static Proposal proposal(List<DataFragment> written) {
    return new Proposal(
        Append.builder().fragments(LanceFragments.toLance(written)).build(),
        new CommitNote("append", DataFragment.liveRows(written), 0, 0));
  }

  private void requireSameTable(Snapshot latest) {
    // Once a cleanup has taken the base, only our own files can tell: a DROP would have taken them.
    boolean same =
        Snapshot.find(table(), base.version())
            .map(base::isSameVersion)
            .orElseGet(
                () ->
                    latest.version() > base.version() && TableDirectory.holds(table(), written()));
    if (!same) {
      throw conflict("a concurrent DROP and re-creation of the table");
    }
  }
}
