package dev.sparklance.scan;

import dev.sparklance.filter.FilterTranslator;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.plan.IndexLookup;
import dev.sparklance.scan.plan.SampledSize;
import dev.sparklance.scan.plan.SmallLookup;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.plan.SplitPlanner;
import dev.sparklance.scan.task.ReadPath;
import dev.sparklance.scan.task.ScanTask;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A read of one version, with what was pushed into it. */
public final class LanceScan implements Scan, SupportsReportStatistics, SupportsRuntimeV2Filtering {
  private static final int MAX_DESCRIBED_FILTER = 1_000;

  /** Without an index, a longer list of join keys costs Lance more than it saves Spark. */
  private static final int MAX_UNINDEXED_KEYS = 2_000;

  /** The limit counts from the first row, not from the offset. */
  record Pushed(String predicates, long offset, long limit, boolean counting) {}

  /** What the rows are for. Only a plain source invites runtime filters. */
  enum Role {
    SOURCE,
    AGGREGATED,
    /**
     * That of a row-level change. Spark 4.3 would filter it by the values in the matched rows, and
     * so leave out those that hold a NULL.
     */
    TARGET,
    /** The same, where no fragment may be cut. */
    TARGET_BY_FRAGMENT
  }

  private record FilteredBatch(LanceScan scan, List<Predicate> runtimeFilters) implements Batch {
    @Override
    public InputPartition[] planInputPartitions() {
      return scan.plan(runtimeFilters);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
      return new ScanTask.Readers();
    }
  }

  private record Estimate(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}

  private final ReadSpec spec;
  private final Pushed pushed;
  private BooleanSupplier invitesRuntimeFilters = () -> false;
  private Optional<Function<ReadSpec, MicroBatchStream>> streams = Optional.empty();
  private Role role = Role.SOURCE;
  private @Nullable Estimate estimate;

  /** What the read's own filter was made from. */
  private final List<Predicate> predicates;

  /**
   * The runtime filters for the batch that a thread asks for next. One scan can stand in several
   * places of a plan, or be planned again, each time with other filters.
   */
  private final Map<Thread, List<Predicate>> runtimeFilters = new ConcurrentHashMap<>();

  /** The splits for each filter, since Spark asks again whenever it copies the plan. */
  private final Map<String, List<Split>> lookups = new ConcurrentHashMap<>();

  /** The columns that the pushed predicates mention. */
  private final StructType tested;

  LanceScan(ReadSpec spec, Pushed pushed, List<Predicate> predicates, StructType tested) {
    this.tested = tested;
    this.spec = spec;
    this.pushed = pushed;
    this.predicates = List.copyOf(predicates);
  }

  LanceScan as(Role purpose) {
    role = purpose;
    // Rows that are counted or cut off must be so before a join filters them.
    if (returnsEveryMatch()) {
      invitesRuntimeFilters = QueryState.current().runtimeFilters().enter(spec.snapshot());
    }
    return this;
  }

  /** This read as the driver can do it, if it is a lookup or a count that needs no job. */
  public Optional<DriverRead> onDriver() {
    if (role != Role.SOURCE || !spec.options().get(Settings.DRIVER_LOOKUPS)) {
      return Optional.empty();
    } else if (!pushed.counting()) {
      return SmallLookup.of(spec, predicates, tested);
    }
    DriverRead count =
        () -> {
          InternalRow row = new GenericInternalRow(new Object[] {spec.snapshot().countRows()});
          return Optional.of(List.of(UnsafeProjection.create(readSchema()).apply(row)));
        };
    return Optional.of(count).filter(unused -> spec.filter() == null);
  }

  /** Nothing unless Lance may aggregate this read's rows. */
  public Optional<AggregateSource> forAggregation() {
    return returnsEveryMatch()
            && spec.options().get(Settings.PUSHDOWN)
            && spec.options().get(Settings.AGGREGATE_PUSHDOWN)
            && spec.snapshot().capabilities().canFilter()
        ? Optional.of(new AggregateSource(spec, predicates, description()))
        : Optional.empty();
  }

  private boolean returnsEveryMatch() {
    return role == Role.SOURCE
        && !pushed.counting()
        && pushed.limit() == ReadSpec.NO_LIMIT
        && pushed.offset() == 0;
  }

  /** What was pushed, in Lance's SQL. */
  public @Nullable String lanceFilter() {
    return spec.filter();
  }

  @Override
  public StructType readSchema() {
    return pushed.counting()
        ? new StructType().add("count", DataTypes.LongType, false)
        : spec.columns();
  }

  @Override
  public String description() {
    StringBuilder text = new StringBuilder("Lance version " + spec.snapshot().version());
    text.append(", PushedFilters: ")
        .append(StringUtils.abbreviate(pushed.predicates(), MAX_DESCRIBED_FILTER));
    if (pushed.counting()) {
      text.append(", PushedAggregates: [COUNT(*)]");
    }
    if (!spec.order().isEmpty()) {
      text.append(", PushedTopN: ").append(spec.order());
    }
    if (pushed.limit() != ReadSpec.NO_LIMIT) {
      text.append(", PushedLimit: ").append(pushed.limit());
    }
    if (pushed.offset() > 0) {
      text.append(", PushedOffset: ").append(pushed.offset());
    }
    return text.append(", ReadSchema: ").append(readSchema().simpleString()).toString();
  }

  @Override
  public Batch toBatch() {
    List<Predicate> given = runtimeFilters.remove(Thread.currentThread());
    return new FilteredBatch(this, given == null ? List.of() : given);
  }

  LanceScan streamedBy(Optional<Function<ReadSpec, MicroBatchStream>> source) {
    streams = source;
    return this;
  }

  @Override
  public MicroBatchStream toMicroBatchStream(String checkpointLocation) {
    return streams.orElseThrow().apply(spec);
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  private InputPartition[] plan(List<Predicate> joinKeys) {
    FilterTranslator translator = new FilterTranslator(spec.snapshot(), spec.options());
    ReadSpec narrowed =
        spec.where(joinKeys.stream().flatMap(keys -> translator.translate(keys).stream()).toList());
    List<Predicate> conditions = Stream.concat(predicates.stream(), joinKeys.stream()).toList();
    List<Split> splits;
    if (pushed.counting() && spec.filter() == null) {
      splits = List.of(new Split(List.of()));
    } else if (narrowed.filter() != null) {
      splits =
          lookups.computeIfAbsent(
              narrowed.filter(), unused -> IndexLookup.plan(narrowed, conditions));
    } else if (narrowed.limit() == ReadSpec.NO_LIMIT) {
      splits = new SplitPlanner(narrowed).planWindow(pushed.offset(), pushed.limit());
    } else {
      splits = new SplitPlanner(narrowed).planAll();
    }
    if (splits.isEmpty() && pushed.counting()) {
      // The sum of no counts would be NULL.
      splits = List.of(new Split(List.of()));
    }
    return (role == Role.TARGET_BY_FRAGMENT ? Split.uncut(splits) : splits)
        .stream()
            .map(split -> new ScanTask(narrowed, split, pushed.counting()))
            .toArray(InputPartition[]::new);
  }

  @Override
  public Statistics estimateStatistics() {
    if (estimate == null) {
      estimate = estimate();
    }
    return estimate;
  }

  private Estimate estimate() {
    if (pushed.counting()) {
      return new Estimate(OptionalLong.of(Long.BYTES), OptionalLong.of(1));
    }
    long all = spec.snapshot().countRows();
    long rows = Math.max(0, Math.min(all, pushed.limit()) - pushed.offset());
    double share = all == 0 ? 0 : (double) rows / all;
    long bytes = (long) (new SplitPlanner(spec).estimateBytes() * share);
    Optional<SampledSize> sampled =
        role == Role.SOURCE && rows == all
            ? SampledSize.of(spec, predicates, tested, bytes)
            : Optional.empty();
    if (sampled.isPresent()) {
      rows = (long) Math.ceil(all * sampled.get().share());
      bytes = rows * sampled.get().rowBytes();
    }
    return new Estimate(OptionalLong.of(bytes), OptionalLong.of(rows));
  }

  @Override
  public NamedReference[] filterAttributes() {
    if (!invitesRuntimeFilters.getAsBoolean()) {
      return new NamedReference[0];
    }
    FilterTranslator translator = new FilterTranslator(spec.snapshot(), spec.options());
    return Arrays.stream(spec.columns().fieldNames())
        .filter(name -> translator.isOrdered(List.of(name)))
        .map(name -> Expressions.column(QuotingUtils.quoteIdentifier(name)))
        .toArray(NamedReference[]::new);
  }

  @Override
  public void filter(Predicate[] offered) {
    for (Predicate predicate : offered) {
      if (predicate.children().length <= MAX_UNINDEXED_KEYS
          || Arrays.stream(predicate.references())
              .allMatch(column -> usesIndexOn(column.fieldNames()[0]))) {
        ReadPath.RUNTIME_FILTER.log(spec.snapshot());
        runtimeFilters
            .computeIfAbsent(Thread.currentThread(), unused -> new ArrayList<>())
            .add(predicate);
      }
    }
  }

  private boolean usesIndexOn(String column) {
    return spec.options().get(Settings.USE_INDEX) && spec.snapshot().hasLookupIndex(column);
  }

  /** Spark reuses the result of an equal scan. It compares runtime filters itself. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LanceScan scan && spec.equals(scan.spec) && pushed.equals(scan.pushed);
  }

  @Override
  public int hashCode() {
    return Objects.hash(spec, pushed);
  }
}
