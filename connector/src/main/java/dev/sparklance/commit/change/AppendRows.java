package dev.sparklance.commit.change;

import dev.sparklance.commit.CommitNote;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.Operation;
import java.util.List;

/** Adds rows that owe nothing to the table's own, so only a change of schema stands in the way. */
public final class AppendRows extends Change {

  private final FileSpec files;
  private final List<DataFragment> written;

  public AppendRows(Snapshot base, FileSpec files, List<DataFragment> written) {
    super(base);
    this.written = written;
    this.files = files;
  }

  @Override
  public List<DataFragment> written() {
    return written;
  }

  @Override
  public boolean isEmpty() {
    return written.isEmpty();
  }

  @Override
  public void checkLatest(Snapshot latest) {
    if (!base().orElseThrow().isSameVersion(latest) && !files.fit(latest)) {
      throw conflict("a concurrent change of the table's schema or format");
    }
  }

  @Override
  public Proposal describe(Snapshot latest) {
    return proposal(written);
  }

  static Proposal proposal(List<DataFragment> written) {
    return new Proposal(
        new Operation.Append(written),
        new CommitNote("append", DataFragment.liveRows(written), 0, 0));
  }
}
