package dev.sparklance.engine.format;

import java.io.IOException;
import java.util.List;
import java.util.OptionalInt;
import java.util.UUID;
import org.roaringbitmap.RoaringBitmap;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/** An index segment as its manifest records it, whether or not lance-core can read the index. */
public record StoredIndex(
    UUID id, List<Integer> fieldIds, RoaringBitmap fragmentIds, UnknownFieldSet message) {
  private static final int ID = 1;
  private static final int FIELD_IDS = 2;
  private static final int NAME = 3;
  private static final int FRAGMENT_IDS = 5;
  private static final int DETAILS = 6;
  static final int BASE = 9;
  static final int BUILT_ON = 4;
  private static final int DETAILS_VALUE = 2;

  static StoredIndex of(UnknownFieldSet message) throws IOException {
    List<Integer> fieldIds =
        Protobuf.packed(message, FIELD_IDS).stream().map(Long::intValue).toList();
    RoaringBitmap fragmentIds = new RoaringBitmap();
    if (!Protobuf.bytes(message, FRAGMENT_IDS).isEmpty()) {
      fragmentIds.deserialize(Protobuf.bytes(message, FRAGMENT_IDS).asReadOnlyByteBuffer());
    }
    return new StoredIndex(Protobuf.uuid(message, ID), fieldIds, fragmentIds, message);
  }

  public String name() {
    return Protobuf.text(message, NAME);
  }

  UnknownFieldSet details() throws IOException {
    return Protobuf.child(Protobuf.child(message, DETAILS), DETAILS_VALUE);
  }

  /** Which of the manifest's base paths holds its files, unless the table itself does. */
  public OptionalInt base() {
    return message.hasField(BASE)
        ? OptionalInt.of((int) Protobuf.number(message, BASE))
        : OptionalInt.empty();
  }

  StoredIndex withBase(int base) {
    return new StoredIndex(id, fieldIds, fragmentIds, Protobuf.with(message, BASE, base));
  }
}
