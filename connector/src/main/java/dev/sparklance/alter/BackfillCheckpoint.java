package dev.sparklance.alter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sparklance.commit.DriverPool;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Options;
import dev.sparklance.scan.plan.FragmentSummary;
import dev.sparklance.schema.Fields;
import dev.sparklance.spark.Shipped;
import dev.sparklance.storage.TableRef;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import org.roaringbitmap.RoaringBitmap;

/**
 * A directory in which a backfill's tasks save their values as they end, so that the same call can
 * go on after a failure. Nothing reaches the table until all values are there.
 */
final class BackfillCheckpoint {
  private static final String CALL = "lance-backfill.txt";

  /** A failure loses the tasks that are running, so there are many, even for a small table. */
  private static final int LEAST_TASKS = 50;

  private static final long TASKS_PER_CORE = 8;
  private static final long MOST_TASK_ROWS = 100_000;

  private final TableRef table;
  private final Configuration conf = SparkSession.active().sessionState().newHadoopConf();
  private final Path directory;
  private final FileSystem storage;
  private final Set<String> inputs;

  /**
   * Claims the directory, or refuses that of another call.
   *
   * @param call all that decides the values, beside the rows
   * @param inputs the top-level columns that they are computed from
   */
  BackfillCheckpoint(TableRef table, String path, String call, Set<String> inputs) {
    if (path.isBlank()) {
      throw Refusal.invalidCheckpoint(
          table, "the checkpoint cannot be ''. Give a directory, or leave it out.");
    }
    this.table = table;
    this.inputs = inputs;
    storage = io(() -> new Path(path).getFileSystem(conf));
    directory = storage.makeQualified(new Path(path));
    io(() -> claim("Table: %s\n%s\n".formatted(table.location(), call)));
  }

  /**
   * The addresses and values of these fragments' rows. Those that are not saved yet are computed
   * first.
   */
  Dataset<Row> values(
      Snapshot snapshot,
      List<DataFragment> fragments,
      Options options,
      UnaryOperator<Dataset<Row>> compute,
      BackfillProgress progress) {
    Map<Integer, String> sources = new HashMap<>();
    fragments.forEach(fragment -> sources.put(fragment.id(), sourceOf(snapshot, fragment)));
    Map<Integer, RoaringBitmap> missing = new HashMap<>();
    List<SavedValues> saved = saved();
    for (DataFragment fragment : fragments) {
      FragmentSummary summary = FragmentSummary.of(fragment);
      RoaringBitmap rows = RoaringBitmap.bitmapOfRange(0, fragment.storedRows());
      if (summary.knowsDeletions(snapshot)) {
        rows.andNot(summary.deleted(snapshot));
      }
      missing.put(fragment.id(), rows);
    }
    Map<String, RoaringBitmap> bySource = new HashMap<>();
    sources.forEach((id, source) -> bySource.put(source, missing.get(id)));
    List<SavedValues> used = take(saved, bySource);

    List<DataFragment> unfinished =
        fragments.stream()
            .filter(fragment -> !Objects.requireNonNull(missing.get(fragment.id())).isEmpty())
            .toList();
    if (!unfinished.isEmpty()) {
      long tasks =
          Math.max(
              Math.max(LEAST_TASKS, DataFragment.liveRows(unfinished) / MOST_TASK_ROWS),
              TASKS_PER_CORE * SparkSession.active().sparkContext().defaultParallelism());
      progress.expect(unfinished);
      Dataset<Row> rows = SnapshotFrames.of(snapshot, unfinished, options, tasks);
      used.addAll(take(save(compute.apply(only(missing, rows)), sources), bySource));
    }
    return read(
        used,
        sources,
        compute.apply(SnapshotFrames.of(snapshot, snapshot.fragments(), options)).schema());
  }

  /**
   * The values are in the table now. The call's file goes last, as they must never be there without
   * it.
   */
  void clear() {
    io(
        () -> {
          for (String file : files()) {
            if (SavedValues.isPartOfOne(file)) {
              storage.delete(new Path(directory, file), false);
            }
          }
          return storage.delete(new Path(directory, CALL), false);
        });
  }

  /**
   * A saved value holds as long as its row has the same place, and the same files for its inputs.
   */
  private String sourceOf(Snapshot snapshot, DataFragment fragment) {
    List<String> files =
        snapshot.schema().fields().stream()
            .filter(column -> inputs.contains(column.getName()))
            .flatMap(Fields::flatten)
            .map(field -> field.getName() + Fields.id(field) + fragment.fileOf(Fields.id(field)))
            .toList();
    return UUID.nameUUIDFromBytes((fragment.id() + fragment.files().get(0) + files).getBytes(UTF_8))
        .toString();
  }

  /**
   * Takes each missing row from one of the saved files, since two attempts at a task may both have
   * saved it.
   */
  private static List<SavedValues> take(
      List<SavedValues> saved, Map<String, RoaringBitmap> missing) {
    List<SavedValues> used = new ArrayList<>();
    for (SavedValues part : saved) {
      Map<String, RoaringBitmap> taken = new HashMap<>();
      part.offsets()
          .forEach(
              (source, offsets) -> {
                RoaringBitmap wanted = missing.get(source);
                if (wanted != null && RoaringBitmap.intersects(wanted, offsets)) {
                  taken.put(source, RoaringBitmap.and(wanted, offsets));
                  wanted.andNot(offsets);
                }
              });
      if (!taken.isEmpty()) {
        used.add(new SavedValues(part.name(), taken));
      }
    }
    return used;
  }

  private static Dataset<Row> only(Map<Integer, RoaringBitmap> offsets, Dataset<Row> rows) {
    UDF1<Long, Boolean> isListed =
        address ->
            Objects.requireNonNull(offsets.get(DataFragment.idOf(address)))
                .contains(address.intValue());
    return rows.where(
        functions
            .udf(isListed, DataTypes.BooleanType)
            .apply(rows.metadataColumn(ColumnNames.ROW_ADDRESS)));
  }

  private List<SavedValues> save(Dataset<Row> values, Map<Integer, String> sources) {
    URI place = directory.toUri();
    Broadcast<SerializableConfiguration> settings = broadcastSettings();
    StructType columns = values.schema();
    Set<String> names =
        Set.copyOf(
            values
                .queryExecution()
                .toRdd()
                .toJavaRDD()
                .mapPartitions(
                    rows ->
                        rows.hasNext()
                            ? List.of(
                                    SavedValues.write(
                                        new Path(place),
                                        settings.value().value(),
                                        columns,
                                        rows,
                                        sources))
                                .iterator()
                            : Collections.<String>emptyIterator())
                .collect());
    List<SavedValues> saved = saved().stream().filter(part -> names.contains(part.name())).toList();
    if (saved.size() < names.size()) {
      throw Refusal.invalidCheckpoint(
          table,
          "the driver cannot see what the tasks saved in %s. Give a directory that all machines share."
              .formatted(directory));
    }
    return saved;
  }

  private Dataset<Row> read(
      List<SavedValues> parts, Map<Integer, String> sources, StructType columns) {
    URI place = directory.toUri();
    Broadcast<SerializableConfiguration> settings = broadcastSettings();
    int width = columns.size();
    var spark = org.apache.spark.sql.classic.SparkSession.active();
    JavaRDD<InternalRow> rows =
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(parts.stream().map(Shipped::new).toList(), Math.max(1, parts.size()))
            .flatMap(
                part ->
                    ((SavedValues) part.open())
                        .rows(new Path(place), settings.value().value(), width, sources));
    return spark.internalCreateDataFrame(rows.rdd(), columns, false);
  }

  private Broadcast<SerializableConfiguration> broadcastSettings() {
    return JavaSparkContext.fromSparkContext(SparkSession.active().sparkContext())
        .broadcast(new SerializableConfiguration(conf));
  }

  private List<SavedValues> saved() {
    Queue<SavedValues> saved = new ConcurrentLinkedQueue<>();
    DriverPool.forEach(
        io(this::files).stream().filter(file -> file.endsWith(SavedValues.LIST_SUFFIX)).toList(),
        file -> saved.add(io(() -> SavedValues.readList(storage, new Path(directory, file)))));
    return List.copyOf(saved);
  }

  private boolean claim(String call) throws IOException {
    Path note = new Path(directory, CALL);
    List<String> files = files();
    // A note with no values beside it may have been cut short, and guards nothing.
    if (files.stream().allMatch(CALL::equals)) {
      try (OutputStream out = storage.create(note)) {
        out.write(call.getBytes(UTF_8));
      }
      return true;
    }
    if (!files.contains(CALL)) {
      throw Refusal.invalidCheckpoint(
          table,
          "%s is no checkpoint of a backfill: it holds '%s'. Give a new or empty directory."
              .formatted(directory, files.get(0)));
    }
    try (InputStream in = storage.open(note)) {
      String found = new String(in.readAllBytes(), UTF_8);
      if (!found.equals(call)) {
        throw Refusal.invalidCheckpoint(
            table,
            "the checkpoint %s is of another call. Give a new directory, or repeat that call:%n%s"
                .formatted(directory, found));
      }
    }
    return false;
  }

  private List<String> files() throws IOException {
    return storage.exists(directory)
        ? Arrays.stream(storage.listStatus(directory))
            .map(file -> file.getPath().getName())
            .toList()
        : List.of();
  }

  private <T> T io(Callable<T> call) {
    try {
      return call.call();
    } catch (Refusal e) {
      throw e;
    } catch (Exception e) {
      throw table.failure("use the checkpoint of a backfill of", e);
    }
  }
}
