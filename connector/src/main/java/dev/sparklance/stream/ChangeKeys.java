package dev.sparklance.stream;

import dev.sparklance.table.DataFragment;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.roaringbitmap.RoaringBitmap;

/**
 * Packs the keys of changed rows into bytes that are cheap to send, and finds the deletes and
 * inserts that share one.
 */
final class ChangeKeys {
  private record Key(long version, ByteBuffer bytes) {}

  private ChangeKeys() {}

  /**
   * A task's rows in some groups, of which equal keys get the same. A row is its version, its
   * address, which is inverted for a delete, and its key's length and bytes.
   */
  static List<byte[]> of(ChangeTask task, int count) {
    List<ByteArrayOutputStream> groups =
        Stream.generate(ByteArrayOutputStream::new).limit(count).toList();
    ByteBuffer head = ByteBuffer.allocate(2 * Long.BYTES + Integer.BYTES);
    for (ChangePiece piece : task.pieces()) {
      for (ChangePiece.Run run : piece.runs()) {
        try (AddressedRows rows = run.rows().get()) {
          while (rows.next()) {
            UnsafeRow key = rows.bytes();
            long address = run.type() == ChangePiece.Type.DELETE ? ~rows.address() : rows.address();
            ByteArrayOutputStream group = groups.get(Math.floorMod(key.hashCode(), count));
            group.writeBytes(
                head.clear()
                    .putLong(piece.version().version())
                    .putLong(address)
                    .putInt(key.getSizeInBytes())
                    .array());
            group.writeBytes(key.getBytes());
          }
        }
      }
    }
    return groups.stream().map(ByteArrayOutputStream::toByteArray).toList();
  }

  /**
   * Takes one group from every task. If a key has more rows of one type than of the other, the
   * first of them pair up.
   */
  static UpdatePairs pair(Iterable<byte[]> parts) {
    Map<Key, List<Long>> byKey = new HashMap<>();
    for (byte[] part : parts) {
      for (ByteBuffer rows = ByteBuffer.wrap(part); rows.hasRemaining(); ) {
        long version = rows.getLong();
        long address = rows.getLong();
        int length = rows.getInt();
        byKey
            .computeIfAbsent(
                new Key(version, rows.slice(rows.position(), length)), key -> new ArrayList<>(2))
            .add(address);
        rows.position(rows.position() + length);
      }
    }
    Map<UpdatePairs.Place, RoaringBitmap> offsets = new HashMap<>();
    byKey.forEach(
        (key, rows) -> {
          Collections.sort(rows);
          int deletes = (int) rows.stream().filter(row -> row < 0).count();
          int pairs = Math.min(deletes, rows.size() - deletes);
          for (long row : rows.subList(deletes - pairs, deletes + pairs)) {
            long address = row < 0 ? ~row : row;
            ChangePiece.Type type = row < 0 ? ChangePiece.Type.DELETE : ChangePiece.Type.INSERT;
            offsets
                .computeIfAbsent(
                    new UpdatePairs.Place(key.version(), type, DataFragment.idOf(address)),
                    unused -> new RoaringBitmap())
                .add((int) address);
          }
        });
    return new UpdatePairs(offsets);
  }
}
