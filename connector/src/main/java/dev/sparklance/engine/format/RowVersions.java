package dev.sparklance.engine.format;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.lance.fragment.VersionMeta;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/** Lance's record of the version that last updated each row, which Java has no call to make. */
public final class RowVersions {
  private RowVersions() {}

  /** A RowDatasetVersionSequence of one run, whose span is the range of all offsets. */
  public static VersionMeta uniform(long rows, long version) {
    UnknownFieldSet span = holding(Protobuf.with(UnknownFieldSet.getDefaultInstance(), 2, rows));
    byte[] sequence = holding(Protobuf.with(holding(span), 2, version)).toByteArray();
    return new VersionMeta(
        IntStream.range(0, sequence.length)
            .mapToObj(i -> Integer.toString(Byte.toUnsignedInt(sequence[i])))
            .collect(Collectors.joining(",", "{\"inline\":[", "]}")));
  }

  /** Each of these messages has the next as its field 1, and any number as its field 2. */
  private static UnknownFieldSet holding(UnknownFieldSet message) {
    return Protobuf.holding(1, message);
  }
}
