package dev.sparklance.aggregate;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.decode.Decodable;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.plan.FragmentSlice;
import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.scan.plan.Skipping;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.BatchSizer;
import dev.sparklance.scan.task.SmallLookup;
import dev.sparklance.spark.Scala;
import dev.sparklance.table.DataFragment;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;

/** The first stage of an aggregation, as tasks do it with Lance. Spark merges what they return. */
public final class PartialAggregation implements Serializable {
  private static final long serialVersionUID = 1;

  final ReadSpec spec;
  final GroupQuery query;
  final RowAggregator fallback;

  /** Whether tasks decode the columns and aggregate them, and lance-core does neither. */
  final boolean inJvm;

  private final long maxRows;

  private PartialAggregation(
      ReadSpec spec, GroupQuery query, RowAggregator fallback, long maxRows) {
    this.spec = spec;
    this.query = query;
    this.fallback = fallback;
    this.maxRows = maxRows;
    inJvm = isInJvm(spec, query);
  }

  /**
   * Nothing, unless Lance can do it and is quicker.
   *
   * @param rows the read, whose filter leaves nothing for Spark to check
   */
  public static Optional<PartialAggregation> forTasks(
      ReadSpec rows, List<Expression> keys, List<DeclarativeAggregate> functions) {
    // Spark's generated code is as quick, but for hashing and for long decimals.
    boolean gains =
        !keys.isEmpty()
            || functions.stream()
                .flatMap(function -> Scala.list(function.aggBufferAttributes()).stream())
                .anyMatch(
                    buffer ->
                        buffer.name().equals("sum") && buffer.dataType() instanceof DecimalType);
    Skipping skipping = new Skipping(rows);
    return gains && skipping.rows() >= rows.costs().leastAggregatedRows()
        ? of(rows, skipping, keys, functions)
        : Optional.empty();
  }

  /** Nothing, unless Lance can do it sooner than Spark runs a job. */
  public static Optional<PartialAggregation> forDriver(
      ReadSpec rows, List<Expression> keys, List<DeclarativeAggregate> functions) {
    if (!rows.options().get(Settings.DRIVER_LOOKUPS)
        || rows.snapshot().countRows() < rows.costs().leastAggregatedRows()) {
      return Optional.empty();
    }
    Skipping skipping = new Skipping(rows);

    return skipping.rows() * CostModel.LEAST_ROW_BYTES <= CostModel.MOST_SEARCHED_BYTES
            && SmallLookup.isQuickerThanAJob(
                rows.selecting(rows.decodedColumns()), skipping.fragments())
        ? of(rows, skipping, keys, functions)
        : Optional.empty();
  }

  private static Optional<PartialAggregation> of(
      ReadSpec rows,
      Skipping skipping,
      List<Expression> keys,
      List<DeclarativeAggregate> functions) {
    Snapshot snapshot = rows.snapshot();
    List<Attribute> columns = columnsOf(Stream.concat(keys.stream(), functions.stream()));
    Optional<GroupQuery> query = GroupQuery.of(snapshot.schema(), keys, functions);
    if (query.isEmpty() || columns.isEmpty()) {
      return Optional.empty();
    }
    ReadSpec read = skipping.resolved().selecting(schemaOf(columns));
    boolean inJvm = isInJvm(read, query.get());
    if (!inJvm
        && (!read.joinKeys().keepsAll()
            || Batches.isSlowToName(
                snapshot, columns.stream().map(column -> List.of(column.name())).toList()))) {
      return Optional.empty();
    }
    long maxRows =
        inJvm
            ? Long.MAX_VALUE
            : keys.isEmpty()
                ? Terms.MAX_ROWS
                : Math.min(
                    Terms.MAX_ROWS,
                    CostModel.MOST_GROUP_BYTES / groupBytes(read, keys, query.get()));
    return skipping.fragments().stream().allMatch(fragment -> fragment.liveRows() <= maxRows)
        ? Optional.of(
            new PartialAggregation(
                read,
                query.get(),
                RowAggregator.of(columns, keys, functions, DeclarativeAggregate::updateExpressions),
                maxRows))
        : Optional.empty();
  }

  private static boolean isInJvm(ReadSpec read, GroupQuery query) {
    return query.inJvm().isPossible() && Decodable.includes(read);
  }

  public ReadSpec spec() {
    return spec;
  }

  /** lance-core would decode all of a cut fragment for each part. */
  public List<Split> splits() {
    List<Split> splits = new ScanPlanner(spec).plan();
    return inJvm ? splits : Split.uncut(splits);
  }

  /** About how many rows a task groups together. */
  long rowsAtOnce() {
    return Math.min(maxRows, new Skipping(spec).rows() / Math.max(1, splits().size()));
  }

  /** The runs of a split's whole fragments that Lance may be given at once. */
  Deque<List<FragmentSlice>> runs(Split split) {
    Deque<List<FragmentSlice>> runs = new ArrayDeque<>();
    long room = 0;
    for (FragmentSlice slice : split.slices()) {
      if (runs.isEmpty() || slice.fragment().liveRows() > room) {
        runs.add(new ArrayList<>());
        room = maxRows;
      }
      runs.getLast().add(slice);
      room -= slice.fragment().liveRows();
    }
    return runs;
  }

  private static long groupBytes(ReadSpec rows, List<Expression> keys, GroupQuery query) {
    DataFragment largest =
        Collections.max(rows.snapshot().fragments(), Comparator.comparingLong(DataFragment::bytes));
    StructType keyColumns = schemaOf(columnsOf(keys.stream()));
    long measures =
        Arrays.stream(query.results().fields())
            .skip(keyColumns.size())
            .mapToLong(measure -> measure.dataType().defaultSize())
            .sum();
    return CostModel.HASH_ENTRY_BYTES
        + BatchSizer.sampleWidth(rows.selecting(keyColumns), largest)
        + measures;
  }

  private static List<Attribute> columnsOf(Stream<Expression> expressions) {
    Map<ExprId, Attribute> columns = new LinkedHashMap<>();
    expressions
        .flatMap(expression -> Scala.list(expression.references().toSeq()).stream())
        .forEach(column -> columns.put(column.exprId(), column));
    return List.copyOf(columns.values());
  }

  private static StructType schemaOf(List<Attribute> columns) {
    return DataTypeUtils.fromAttributes(Scala.seq(columns));
  }
}
