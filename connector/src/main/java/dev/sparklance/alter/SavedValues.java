package dev.sparklance.alter;

import dev.sparklance.table.DataFragment;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;
import org.roaringbitmap.RoaringBitmap;

/**
 * The values that one task of a backfill computed, as two files in its checkpoint. One holds the
 * rows, each after its length. The other lists them, and appears only once they are all there.
 *
 * @param offsets of its rows in each fragment, by the text that {@link BackfillCheckpoint} knows
 *     the fragment by
 */
record SavedValues(String name, Map<String, RoaringBitmap> offsets) implements Serializable {
  static final String LIST_SUFFIX = ".done";
  private static final String ROWS_SUFFIX = ".rows";
  private static final String UNFINISHED_SUFFIX = ".unfinished";
  private static final int END = -1;

  static boolean isPartOfOne(String file) {
    return file.matches("[-0-9a-f]{36}\\.(done|rows|unfinished)");
  }

  /** Saves rows that start with their address, and returns the name. */
  static String write(
      Path directory,
      Configuration conf,
      StructType columns,
      Iterator<InternalRow> rows,
      Map<Integer, String> fragments)
      throws IOException {
    FileSystem storage = directory.getFileSystem(conf);
    String name = UUID.randomUUID().toString();
    UnsafeProjection toBytes = UnsafeProjection.create(columns);
    Map<Integer, RoaringBitmap> offsets = new HashMap<>();
    try (DataOutputStream out = storage.create(new Path(directory, name + ROWS_SUFFIX))) {
      while (rows.hasNext()) {
        UnsafeRow row = toBytes.apply(rows.next());
        offsets
            .computeIfAbsent(DataFragment.idOf(row.getLong(0)), id -> new RoaringBitmap())
            .add((int) row.getLong(0));
        out.writeInt(row.getSizeInBytes());
        out.write(row.getBytes());
      }
      out.writeInt(END);
    }
    Path list = new Path(directory, name + UNFINISHED_SUFFIX);
    try (DataOutputStream out = storage.create(list)) {
      out.writeInt(offsets.size());
      for (Map.Entry<Integer, RoaringBitmap> fragment : offsets.entrySet()) {
        out.writeUTF(Objects.requireNonNull(fragments.get(fragment.getKey())));
        fragment.getValue().runOptimize();
        fragment.getValue().serialize(out);
      }
    }
    if (!storage.rename(list, new Path(directory, name + LIST_SUFFIX))) {
      throw new IOException("Could not rename " + list);
    }
    return name;
  }

  static SavedValues readList(FileSystem storage, Path list) throws IOException {
    Map<String, RoaringBitmap> offsets = new HashMap<>();
    try (DataInputStream in = storage.open(list)) {
      for (int left = in.readInt(); left > 0; left--) {
        offsets.computeIfAbsent(in.readUTF(), fragment -> new RoaringBitmap()).deserialize(in);
      }
    }
    return new SavedValues(list.getName().replace(LIST_SUFFIX, ""), offsets);
  }

  /** For a task: the rows that this lists, which may be fewer than its file has. */
  Iterator<InternalRow> rows(
      Path directory, Configuration conf, int columns, Map<Integer, String> fragments)
      throws IOException {
    DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(
                directory.getFileSystem(conf).open(new Path(directory, name + ROWS_SUFFIX))));
    TaskContext.get()
        .addTaskCompletionListener((TaskCompletionListener) task -> IOUtils.closeStream(in));
    return Stream.generate(() -> Uncheck.get(() -> next(in, columns)))
        .takeWhile(Optional::isPresent)
        .map(Optional::orElseThrow)
        .filter(
            row -> {
              RoaringBitmap wanted =
                  offsets.get(fragments.getOrDefault(DataFragment.idOf(row.getLong(0)), ""));
              return wanted != null && wanted.contains((int) row.getLong(0));
            })
        .iterator();
  }

  private static Optional<InternalRow> next(DataInputStream in, int columns) throws IOException {
    int size = in.readInt();
    if (size == END) {
      return Optional.empty();
    }
    byte[] bytes = new byte[size];
    in.readFully(bytes);
    UnsafeRow row = new UnsafeRow(columns);
    row.pointTo(bytes, size);
    return Optional.of(row);
  }
}
