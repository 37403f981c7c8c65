package dev.sparklance.alter;

import dev.sparklance.commit.change.ColumnWork;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.filter.CheckConstraints;
import dev.sparklance.option.Options;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.SplitReader;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.spark.RowExpressions;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Shipped;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A Spark job that gives fragments a data file of some columns. The values are shuffled by fragment
 * and streamed in order, so a task's memory does not depend on a fragment's size.
 *
 * @param fields top-level columns, with the ids that they will have
 * @param others what becomes of the rows that {@code values} has none for
 * @param values given a version and rows of it, their addresses and a value for each field
 * @param checkpoint where the values wait until they are committed
 */
record ColumnWrite(
    List<Field> fields,
    Others others,
    Options options,
    BiFunction<Snapshot, Dataset<Row>, Dataset<Row>> values,
    Optional<BackfillCheckpoint> checkpoint)
    implements ColumnWork {
  ColumnWrite(
      List<Field> fields,
      Others others,
      Options options,
      BiFunction<Snapshot, Dataset<Row>, Dataset<Row>> values) {
    this(fields, others, options, values, Optional.empty());
  }

  enum Others {
    BECOME_NULL,
    KEEP_THEIR_VALUES,
    /** The other rows keep their values, which are copied since the fields have new ids. */
    ARE_COPIED
  }

  /** Sorts after every row of its fragment, and only makes the fragment's task run. */
  static final long MARKER_OFFSET = 0xFFFF_FFFFL;

  /** Rewrites columns with the very values that they hold. */
  static ColumnWrite copying(List<Field> fields, Options options) {
    StructType schema =
        new StructType()
            .add(ColumnNames.ROW_ADDRESS, DataTypes.LongType)
            .merge(SparkTypes.VERBATIM.schema(new TableSchema(fields, Map.of())), true);
    return new ColumnWrite(
        fields,
        Others.ARE_COPIED,
        options,
        (snapshot, rows) -> SparkSession.active().createDataFrame(List.<Row>of(), schema));
  }

  @Override
  public Map<Integer, DataFragment> perform(Snapshot snapshot, List<DataFragment> fragments) {
    if (fragments.isEmpty()) {
      return Map.of();
    }
    try (BackfillProgress progress = new BackfillProgress(snapshot.table(), fields)) {
      Dataset<Row> computed;
      if (checkpoint.isPresent()) {
        computed =
            checkpoint
                .get()
                .values(
                    snapshot, fragments, options, rows -> values.apply(snapshot, rows), progress);
      } else {
        progress.expect(fragments);
        computed = values.apply(snapshot, SnapshotFrames.of(snapshot, fragments, options));
      }

      return write(snapshot, fragments, computed);
    }
  }

  private Map<Integer, DataFragment> write(
      Snapshot snapshot, List<DataFragment> fragments, Dataset<Row> computed) {
    List<String> checkedToo = otherCheckedColumns(snapshot);
    Dataset<Row> given =
        checkedToo.isEmpty()
            ? computed
            : computed.join(
                SnapshotFrames.addressed(
                    SnapshotFrames.of(snapshot, fragments, options),
                    checkedToo.stream().map(SnapshotFrames::column).toList(),
                    "_lance_checked_"),
                ColumnNames.ROW_ADDRESS);
    ColumnFileWriter writer = writer(snapshot, given.schema(), checkedToo);

    Column address = SnapshotFrames.column(given.columns()[0]);
    Dataset<Row> all =
        others == Others.ARE_COPIED
            ? given.unionByName(markers(fragments, given.columns()[0]), true)
            : given;
    int tasks =
        Math.min(
            2 * fragments.size(),
            Math.max(
                SQLConf.get().numShufflePartitions(),
                SparkSession.active().sparkContext().defaultParallelism()));
    Map<Integer, DataFragment> written = new HashMap<>();
    all.repartition(tasks, functions.shiftright(address, Integer.SIZE))
        .sortWithinPartitions(address)
        .queryExecution()
        .toRdd()
        .toJavaRDD()
        .mapPartitions(rows -> List.of(new Shipped(writer.write(rows))).iterator())
        .collect()
        .forEach(result -> written.putAll(((ColumnFileWriter.Result) result.open()).files()));
    return written;
  }

  @Override
  public Optional<ColumnWork> onDriver(Snapshot snapshot) {
    if (others != Others.BECOME_NULL || !otherCheckedColumns(snapshot).isEmpty()) {
      return Optional.empty();
    }
    LogicalPlan plan =
        values
            .apply(snapshot, SnapshotFrames.of(snapshot, snapshot.fragments(), options))
            .queryExecution()
            .optimizedPlan();
    if (!(plan.collectLeaves().head() instanceof DataSourceV2ScanRelation scan)) {
      return Optional.empty();
    }
    return RowExpressions.ofLeaf(plan)
        .map(
            columns -> {
              UnsafeProjection compute =
                  UnsafeProjection.create(Scala.seq(columns), Scala.seq(Scala.list(scan.output())));
              return (version, fragments) -> {
                compute.initialize(fragments.get(0).id());
                try (SplitReader rows =
                    new SplitReader(
                        ReadSpec.of(version, scan.schema(), options), Split.of(fragments))) {
                  return writer(version, plan.schema(), List.of())
                      .write(IteratorUtils.transformedIterator(rows.rows(), compute::apply))
                      .files();
                }
              };
            });
  }

  /**
   * {@code given} has the types of an address, of the values, and of the columns that are {@code
   * checkedToo}.
   */
  private ColumnFileWriter writer(Snapshot snapshot, StructType given, List<String> checkedToo) {
    List<String> names = new ArrayList<>(List.of(ColumnNames.ROW_ADDRESS));
    names.addAll(ListUtils.union(names(), checkedToo));
    StructField[] columns = new StructField[names.size()];
    Arrays.setAll(
        columns,
        i -> DataTypes.createStructField(names.get(i), given.fields()[i].dataType(), true));
    StructType rows = new StructType(columns);
    FileSpec files = FileSpec.matching(snapshot, options).of(snapshot.schema().withFields(fields));
    return new ColumnFileWriter(
        snapshot,
        files,
        new StructType(Arrays.copyOfRange(columns, 1, 1 + fields.size())),
        others != Others.BECOME_NULL,
        rows,
        snapshot.table().naming(() -> constraints(snapshot).on(rows)));
  }

  private List<String> names() {
    return fields.stream().map(Field::getName).toList();
  }

  private CheckConstraints constraints(Snapshot snapshot) {
    return CheckConstraints.of(snapshot.properties())
        .mentioning(names(), SparkTypes.of(options).schema(snapshot.schema()));
  }

  /** The columns that share a constraint with those that are written. */
  private List<String> otherCheckedColumns(Snapshot snapshot) {
    StructType stored = SparkTypes.of(options).schema(snapshot.schema());
    return ListUtils.subtract(
        List.of(constraints(snapshot).columnsOf(stored).fieldNames()), names());
  }

  private static Dataset<Row> markers(List<DataFragment> fragments, String name) {
    List<Long> addresses =
        fragments.stream()
            .map(fragment -> DataFragment.address(fragment.id(), MARKER_OFFSET))
            .toList();
    return SparkSession.active().createDataset(addresses, Encoders.LONG()).toDF(name);
  }
}
