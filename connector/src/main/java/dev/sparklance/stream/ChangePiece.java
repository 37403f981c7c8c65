package dev.sparklance.stream;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.scan.plan.FragmentSlice;
import dev.sparklance.scan.plan.FragmentSummary;
import dev.sparklance.scan.plan.Split;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** A part of what one version changed. */
sealed interface ChangePiece extends Serializable {
  enum Type {
    INSERT,
    DELETE
  }

  /** Rows that the version inserted, or rows that it deleted. */
  record Run(Type type, Supplier<AddressedRows> rows) {}

  /** The version that made the change. */
  Snapshot version();

  long bytes();

  /** The fragments that its rows are in. */
  List<FragmentSlice> slices();

  /** Its deletes come first. */
  List<Run> runs();

  /** Rows of fragments that the version added or removed. */
  record Whole(VersionView view, Split split, Snapshot version, Type type) implements ChangePiece {
    @Override
    public long bytes() {
      return Packing.bytes(split);
    }

    @Override
    public List<FragmentSlice> slices() {
      return split.slices();
    }

    @Override
    public List<Run> runs() {
      return List.of(new Run(type, () -> new AddressedRows(view, split)));
    }
  }

  /** One fragment in one version, as the columns that are returned and those that are compared. */
  record Side(VersionView shown, VersionView compared, Split fragment) implements Serializable {
    FragmentSummary summary() {
      return fragment.slices().get(0).fragment();
    }
  }

  /**
   * A fragment that both versions have. Only the rows that differ are returned.
   *
   * @param sameValues whether only its deleted rows differ
   */
  record Altered(Side before, Side after, boolean sameValues, long bytes) implements ChangePiece {
    @Override
    public Snapshot version() {
      return after.shown().snapshot();
    }

    @Override
    public List<FragmentSlice> slices() {
      return after.fragment().slices();
    }

    @Override
    public List<Run> runs() {
      Map<Type, RoaringBitmap> offsets =
          sameValues
                  && before.summary().knowsDeletions(before.shown().snapshot())
                  && after.summary().knowsDeletions(version())
              ? compareDeletions()
              : compareRows();
      offsets.values().removeIf(RoaringBitmap::isEmpty);
      return Stream.of(Type.DELETE, Type.INSERT)
          .filter(offsets::containsKey)
          .map(
              type -> {
                Side side = type == Type.DELETE ? before : after;
                return new Run(
                    type,
                    () -> new AddressedRows(side.shown(), side.fragment(), offsets.get(type)));
              })
          .toList();
    }

    private Map<Type, RoaringBitmap> compareDeletions() {
      RoaringBitmap was = before.summary().deleted(before.shown().snapshot());
      RoaringBitmap is = after.summary().deleted(version());
      return new EnumMap<>(
          Map.of(
              Type.DELETE,
              RoaringBitmap.andNot(is, was),
              Type.INSERT,
              RoaringBitmap.andNot(was, is)));
    }

    /** Walks both sides in step, as both come in the order of their offsets. */
    private Map<Type, RoaringBitmap> compareRows() {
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
