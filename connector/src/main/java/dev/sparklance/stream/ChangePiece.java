package dev.sparklance.stream;

import dev.sparklance.scan.plan.Split;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.roaringbitmap.RoaringBitmap;

/** A part of what one version changed. */
sealed interface ChangePiece extends Serializable {
  enum Type {
    INSERT,
    DELETE
  }

  long bytes();

  PartitionReader<InternalRow> open();

  /** Rows of fragments that the version added or removed. */
  record Whole(VersionView view, Split split, long version, Type type) implements ChangePiece {
    @Override
    public long bytes() {
      return Packing.bytes(split);
    }

    @Override
    public PartitionReader<InternalRow> open() {
      return new ChangeReader(new AddressedRows(view, split), version, type);
    }
  }

  /** One fragment in one version, as the columns that are returned and those that are compared. */
  record Side(VersionView shown, VersionView compared, Split fragment) implements Serializable {}

  /** A fragment that both versions have. Only the rows that differ are returned. */
  record Altered(Side before, Side after, long bytes) implements ChangePiece {
    @Override
    public PartitionReader<InternalRow> open() {
      Map<Type, RoaringBitmap> offsets = compare();
      List<Type> types = Stream.of(Type.DELETE, Type.INSERT).filter(offsets::containsKey).toList();
      return new ChainedReader<>(
          types,
          type -> {
            Side side = type == Type.DELETE ? before : after;
            return new ChangeReader(
                new AddressedRows(side.shown(), side.fragment(), offsets.get(type)),
                after.shown().snapshot().version(),
                type);
          });
    }

    /** Walks both sides in step, as both come in the order of their offsets. */
    private Map<Type, RoaringBitmap> compare() {
      Map<Type, RoaringBitmap> offsets = new EnumMap<>(Type.class);
      try (AddressedRows was = new AddressedRows(before.compared(), before.fragment());
          AddressedRows is = new AddressedRows(after.compared(), after.fragment())) {
        boolean hadMore = was.next();
        boolean hasMore = is.next();
        while (hadMore || hasMore) {
          int order =
              !hadMore ? 1 : !hasMore ? -1 : Integer.compareUnsigned(was.offset(), is.offset());
          boolean differs = order != 0 || !was.bytes().equals(is.bytes());
          if (order <= 0) {
            if (differs) {
              offsets.computeIfAbsent(Type.DELETE, unused -> new RoaringBitmap()).add(was.offset());
            }
            hadMore = was.next();
          }
          if (order >= 0) {
            if (differs) {
              offsets.computeIfAbsent(Type.INSERT, unused -> new RoaringBitmap()).add(is.offset());
            }
            hasMore = is.next();
          }
        }
      }
      return offsets;
    }
  }
}
