package dev.sparklance.commit.change;

import dev.sparklance.commit.conflict.ConcurrentCommit;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.table.DataFragment;
import java.util.List;

/** A change that adds something to another. */
public abstract class ForwardingChange extends Change {
  private final Change inner;

  protected ForwardingChange(Change inner) {
    super(inner.table(), inner.base());
    this.inner = inner;
  }

  @Override
  public List<DataFragment> written() {
    return inner.written();
  }

  @Override
  public List<String> otherFiles() {
    return inner.otherFiles();
  }

  @Override
  public boolean isEmpty() {
    return inner.isEmpty();
  }

  @Override
  public void check(ConcurrentCommit commit) {
    inner.check(commit);
  }

  @Override
  public void checkLatest(Snapshot latest) {
    inner.checkLatest(latest);
  }

  @Override
  public boolean prepare(Snapshot latest) {
    return inner.prepare(latest);
  }

  @Override
  public Proposal describe(Snapshot latest) {
    return inner.describe(latest);
  }

  @Override
  public Proposal describeCreation() {
    return inner.describeCreation();
  }
}
