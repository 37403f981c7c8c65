package dev.sparklance.stream;

import dev.sparklance.engine.Snapshot;
import java.util.function.LongPredicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.unsafe.types.UTF8String;

/** Returns rows with the version, the type and the time of their change beside them. */
final class ChangeReader implements PartitionReader<InternalRow> {
  private final AddressedRows rows;
  private final LongPredicate isUpdated;
  private final JoinedRow joined = new JoinedRow();
  private final InternalRow alone;
  private final InternalRow ofUpdate;

  /** Without {@code labelled}, it returns the rows alone. */
  ChangeReader(Snapshot version, ChangePiece.Run run, UpdatePairs updates, boolean labelled) {
    boolean inserts = run.type() == ChangePiece.Type.INSERT;
    rows = run.rows().get();
    isUpdated = updates.in(version.version(), run.type());
    alone = labelled ? label(version, inserts ? "insert" : "delete") : InternalRow.empty();
    ofUpdate = label(version, inserts ? "update_postimage" : "update_preimage");
  }

  private static InternalRow label(Snapshot version, String type) {
    return new GenericInternalRow(
        new Object[] {
          version.version(),
          UTF8String.fromString(type),
          DateTimeUtils.instantToMicros(version.createdAt())
        });
  }

  @Override
  public boolean next() {
    return rows.next();
  }

  @Override
  public InternalRow get() {
    return joined.apply(rows.bytes(), isUpdated.test(rows.address()) ? ofUpdate : alone);
  }

  @Override
  public void close() {
    rows.close();
  }
}
