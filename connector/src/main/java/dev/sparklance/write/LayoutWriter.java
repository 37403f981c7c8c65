package dev.sparklance.write;

import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.file.FilePurpose;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.engine.file.LanceFragments;
import dev.sparklance.layout.LayoutValues;
import dev.sparklance.layout.PartitionField;
import dev.sparklance.layout.PartitionKey;
import dev.sparklance.schema.Fields;
import dev.sparklance.table.DataFragment;
import dev.sparklance.table.FileStatistics;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Writes one task's rows so that each file holds one partition, in the order of the clustering.
 * Rows can come in any order. A few partitions are written as they come, and the rows of the others
 * wait in Spark's sorter, so memory does not grow with the partitions.
 */
public final class LayoutWriter implements AutoCloseable {

  private static final int MOST_OPEN = 4;

  /** A partition that has had none of this many rows is taken to be over. */
  private static final int IDLE_ROWS = 8192;

  /**
   * The rows that a writer gets.
   *
   * @param type the table's columns, and then any others
   * @param keepIds whether the first of the others is a stable row id to keep
   * @param order what to sort each partition by
   */
  public record Rows(StructType type, boolean keepIds, List<Expression> order) {

    public static Rows clustered(FileSpec files, StructType type, boolean keepIds) {
      return new Rows(
          type,
          keepIds,
          files.layout().clustering().stream()
              .map(path -> LayoutValues.given(files.schema(), type, path))
              .toList());
    }
  }

  private final FileSpec files;
  private final Rows shape;
  private final FilePurpose purpose;
  private final LayoutValues keys;
  private final Map<PartitionKey, Output> open = new LinkedHashMap<>();
  private final Set<PartitionKey> ended = new HashSet<>();
  private final List<DataFragment> written = new ArrayList<>();
  private @Nullable DeferredRows deferred;
  private @Nullable Output current;
  private WriteProgress done = new WriteProgress(0, 0, 0);
  private long rows;
  private long endedBytes;
  private boolean finished;

  /** The files of one partition. */
  private final class Output {

    final PartitionKey key;
    final RowWriter writer = new RowWriter(files, shape.type(), purpose);
    final LongStream.Builder ids = LongStream.builder();
    long lastRow;

    Output(PartitionKey key) {
      this.key = key;
      open.put(key, this);
    }

    void write(InternalRow row) {
      writer.write(row);
      lastRow = rows;
      if (shape.keepIds()) {
        ids.add(row.getLong(files.schema().fields().size()));
      }
    }

    void end() {
      List<DataFragment> made =
          writer.finish().stream().map(fragment -> withBuckets(fragment, key)).toList();
      written.addAll(shape.keepIds() ? LanceFragments.withRowIds(made, ids.build()) : made);
      done = done.plus(writer.progress());
      endedBytes += writer.valueBytes();
      writer.close();
      open.remove(key);
      ended.add(key);
      current = null;
    }
  }

  public LayoutWriter(FileSpec files, StructType source) {
    this(files, Rows.clustered(files, source, false), FilePurpose.NEW_ROWS);
  }

  public LayoutWriter(FileSpec files, Rows shape, FilePurpose purpose) {
    this.files = files;
    this.shape = shape;
    this.purpose = purpose;
    keys = new LayoutValues(files.layout(), files.schema(), shape.type());
  }

  public void write(InternalRow row) {
    PartitionKey key = keys.keyOf(row);
    if (current == null || !key.equals(current.key)) {
      current = outputFor(key);
    }
    rows++;
    if (current != null) {
      current.write(row);
      return;
    }
    if (deferred == null) {
      deferred = new DeferredRows(shape.type(), files.layout().isPartitioned(), shape.order());
    }
    deferred.add(key, row);
  }

  /** Completes the files. It can be called again. */
  public List<DataFragment> finish() {
    endAll();
    try (DeferredRows waiting = deferred) {
      deferred = null;
      if (waiting != null) {
        waiting.drain(
            (key, row) -> {
              if (current == null || !key.equals(current.key)) {
                endAll();
                current = new Output(key);
              }
              current.write(row);
            });
      }
    }
    endAll();
    finished = true;
    return List.copyOf(written);
  }

  /** Deletes the files, even complete ones. */
  public void abort() {
    open.values().forEach(output -> output.writer.abort());
    TableDirectory.discard(files.table(), written);
  }

  /** The size of all values so far, before encoding. */
  public long valueBytes() {
    return endedBytes
        + (deferred == null ? 0 : deferred.bytes())
        + open.values().stream().mapToLong(output -> output.writer.valueBytes()).sum();
  }

  public WriteProgress progress() {
    return open.values().stream()
        .map(output -> output.writer.progress())
        .reduce(
            done.plus(new WriteProgress(deferred == null ? 0 : deferred.rows(), 0, 0)),
            WriteProgress::plus);
  }

  @Override
  public void close() {
    if (!finished) {
      abort();
    }
    open.values().forEach(output -> output.writer.close());
    open.clear();
    if (deferred != null) {
      deferred.close();
    }
  }

  /**
   * Null if the partition's rows must wait. One that has ended is not opened again, which could
   * make many small files.
   */
  private @Nullable Output outputFor(PartitionKey key) {
    Output known = open.get(key);
    if (known != null
        || !shape.order().isEmpty()
        || ended.contains(key)
        || (deferred != null && deferred.holds(key))) {
      return known;
    }
    open.values().stream()
        .filter(output -> rows - output.lastRow >= IDLE_ROWS)
        .toList()
        .forEach(Output::end);
    return open.size() < MOST_OPEN ? new Output(key) : null;
  }

  private void endAll() {
    List.copyOf(open.values()).forEach(Output::end);
  }

  /** A bucket is the one part of a partition that bounds do not show. */
  private DataFragment withBuckets(DataFragment fragment, PartitionKey key) {
    DataFragment marked = fragment;
    for (int i = 0; i < key.values().length; i++) {
      PartitionField field = files.layout().partitioning().get(i);
      if (field.kind() == PartitionField.Kind.BUCKET && key.values()[i] instanceof Integer number) {
        marked =
            marked.withStatistics(
                FileStatistics.ofBucket(
                    fragment.storedRows(),
                    Fields.id(files.schema().find(field.column()).orElseThrow()),
                    new FileStatistics.Bucket(field.buckets(), number)));
      }
    }
    return marked;
  }
}
