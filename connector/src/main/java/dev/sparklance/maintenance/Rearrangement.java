package dev.sparklance.maintenance;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.FilePurpose;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.layout.LayoutColumns;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.SplitReader;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.spark.Cluster;
import dev.sparklance.spark.Shipped;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import dev.sparklance.write.LayoutWriter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;
import scala.Tuple2;

/**
 * Brings the rows of some fragments into a table's layout, through a shuffle. A first job samples
 * the layout's columns alone.
 */
final class Rearrangement {

  private static final int LEAST_SAMPLES = 10_000;
  private static final int SAMPLES_PER_FILE = 100;
  private static final int MOST_SAMPLES = 500_000;

  /** A task ends in a file that is not full, so it gets several. */
  private static final int MOST_FILES_PER_TASK = 4;

  private Rearrangement() {}

  static List<DataFragment> run(
      Snapshot base, FileSpec files, List<DataFragment> fragments, long rowsPerFile) {
    long rows = DataFragment.liveRows(fragments);
    double share =
        Math.min(
            1,
            (double)
                    Math.min(
                        MOST_SAMPLES,
                        Math.max(LEAST_SAMPLES, SAMPLES_PER_FILE * rows / rowsPerFile))
                / Math.max(1, rows));
    SparkContext context = SparkSession.active().sparkContext();
    long perTask =
        Math.max(
            rowsPerFile,
            Math.min(MOST_FILES_PER_TASK * rowsPerFile, rows / context.defaultParallelism()));
    RowPlacement placement =
        RowPlacement.of(
            files.layout(),
            base.schema(),
            sample(base, files, fragments, share),
            perTask * share,
            rowsPerFile * share);

    ReadSpec read =
        ReadSpec.of(
            base,
            SparkTypes.VERBATIM
                .schema(base.schema())
                .add(ColumnNames.ROW_ID, DataTypes.LongType)
                .add(ColumnNames.ROW_ADDRESS, DataTypes.LongType),
            files.options());
    List<Split> splits = new ScanPlanner(read).planFragments(fragments);
    StructType shuffled = read.columns();
    boolean keepsIds = base.capabilities().keepsRowIds();
    JavaPairRDD<Integer, InternalRow> placed =
        JavaSparkContext.fromSparkContext(context)
            .parallelize(splits.stream().map(Shipped::new).toList(), Math.max(1, splits.size()))
            .flatMapToPair(split -> place(read, (Split) split.open(), placement));
    ShuffledRDD<Integer, InternalRow, InternalRow> arrived =
        new ShuffledRDD<>(
            placed.rdd(),
            new HashPartitioner(placement.tasks()),
            placed.kClassTag(),
            placed.vClassTag(),
            placed.vClassTag());
    return Cluster.withSessionSettings(
            () ->
                arrived
                    .setSerializer(new UnsafeRowSerializer(shuffled.size(), null))
                    .toJavaRDD()
                    .mapPartitions(
                        each ->
                            List.of(new Shipped(write(files, shuffled, keepsIds, placement, each)))
                                .iterator())
                    .collect())
        .stream()
        .flatMap(written -> Stream.of((DataFragment[]) written.open()))
        .toList();
  }

  private static List<RowPlacement.Sample> sample(
      Snapshot base, FileSpec files, List<DataFragment> fragments, double share) {
    TableSchema columns = LayoutColumns.only(base.schema(), files.layout().columns());
    ReadSpec read =
        ReadSpec.of(
            base,
            SparkTypes.VERBATIM.schema(columns).add(ColumnNames.ROW_ADDRESS, DataTypes.LongType),
            files.options());
    return Cluster.map(
            new ScanPlanner(read).planFragments(fragments),
            split -> {
              Function<InternalRow, RowPlacement.Sample> reader =
                  RowPlacement.reader(files.layout(), columns, read.columns());
              SplittableRandom random = new SplittableRandom(split.slices().get(0).fragment().id());
              ArrayList<RowPlacement.Sample> taken = new ArrayList<>();
              SplitReader.forEachRow(
                  read,
                  split,
                  row -> {
                    if (random.nextDouble() < share) {
                      taken.add(reader.apply(row));
                    }
                  });
              return taken;
            })
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  /** Each row with its task. Its position on a curve takes the place of its address. */
  private static Iterator<Tuple2<Integer, InternalRow>> place(
      ReadSpec read, Split split, RowPlacement placement) {
    SplitReader rows = new SplitReader(read, split);
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> rows.close());
    Function<InternalRow, RowPlacement.Sample> reader =
        RowPlacement.reader(placement.layout(), placement.schema(), read.columns());
    RowPlacement.Router router = placement.new Router();
    UnsafeProjection pack = UnsafeProjection.create(read.columns());
    return IteratorUtils.transformedIterator(
        rows.rows(),
        row -> {
          UnsafeRow packed = pack.apply(row).copy();
          RowPlacement.Place place = router.placeOf(reader.apply(packed));
          if (!placement.isByOneColumn() && place.value() instanceof Long position) {
            packed.setLong(packed.numFields() - 1, position);
          }
          return new Tuple2<>(router.taskOf(place), packed);
        });
  }

  private static DataFragment[] write(
      FileSpec files,
      StructType type,
      boolean keepsIds,
      RowPlacement placement,
      Iterator<Tuple2<Integer, InternalRow>> rows) {
    LayoutWriter.Rows shape =
        placement.isByOneColumn()
            ? LayoutWriter.Rows.clustered(files, type, keepsIds)
            : new LayoutWriter.Rows(
                type,
                keepsIds,
                List.of(new BoundReference(type.size() - 1, DataTypes.LongType, false)));
    try (LayoutWriter writer = new LayoutWriter(files, shape, FilePurpose.MOVED_ROWS)) {
      rows.forEachRemaining(row -> writer.write(row._2()));
      return writer.finish().toArray(DataFragment[]::new);
    }
  }
}
