package dev.sparklance.engine.format;

import dev.sparklance.table.DataFragment;
import dev.sparklance.table.RowLineage;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/** Lance's record of the version that last updated each row, which Java has no call to make. */
public final class RowVersions {
  private RowVersions() {}

  /** A fragment with all its rows marked as updated in a version, if Lance keeps such marks. */
  public static DataFragment markUpdated(DataFragment fragment, long version) {
    RowLineage lineage = fragment.lineage();
    return lineage.rowIds() == null
        ? fragment
        : fragment.withLineage(
            new RowLineage(
                lineage.rowIds(),
                lineage.createdAt(),
                uniform(fragment.storedRows(), version).toByteArray()));
  }

  /** A RowDatasetVersionSequence of one run, whose span is the range of all offsets. */
  static UnknownFieldSet uniform(long rows, long version) {
    UnknownFieldSet span = holding(Protobuf.with(UnknownFieldSet.getDefaultInstance(), 2, rows));
    return holding(Protobuf.with(holding(span), 2, version));
  }

  /** Each of these messages has the next as its field 1, and any number as its field 2. */
  private static UnknownFieldSet holding(UnknownFieldSet message) {
    return Protobuf.holding(1, message);
  }
}
