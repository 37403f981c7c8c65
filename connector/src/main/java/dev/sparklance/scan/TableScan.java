package dev.sparklance.scan;

import dev.sparklance.filter.FilterTranslator;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.plan.ColumnEstimates;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.plan.RuntimeFilterBudget;
import dev.sparklance.scan.plan.SampledSize;
import dev.sparklance.scan.task.SmallLookup;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/** Returns every row that passes its filter. A join can narrow it, and Lance can aggregate it. */
public final class TableScan extends RuntimeFilteredScan {
  private final Supplier<RuntimeFilterBudget.Invitation> invitesRuntimeFilters;
  private final Function<ReadSpec, MicroBatchStream> stream;

  TableScan(
      ReadSpec spec,
      List<Predicate> pushed,
      ScanHints hints,
      Function<ReadSpec, MicroBatchStream> stream) {
    this(spec, pushed, hints, stream, QueryState.current().runtimeFilters().enter(spec.snapshot()));
  }

  private TableScan(
      ReadSpec spec,
      List<Predicate> pushed,
      ScanHints hints,
      Function<ReadSpec, MicroBatchStream> stream,
      Supplier<RuntimeFilterBudget.Invitation> invitesRuntimeFilters) {
    super(spec, pushed, hints);
    this.stream = stream;
    this.invitesRuntimeFilters = invitesRuntimeFilters;
  }

  /** The same scan, of only the rows that can match a join's keys. */
  public TableScan joinedTo(JoinHints joins) {
    return new TableScan(
        spec().joinedTo(joins.keys()),
        pushed(),
        hints.joinedTo(spec().snapshot(), joins),
        stream,
        invitesRuntimeFilters);
  }

  /** The same scan, of more columns. */
  public TableScan withColumns(StructType columns) {
    return new TableScan(
        spec().withColumns(columns), pushed(), hints, stream, invitesRuntimeFilters);
  }

  /** Nothing unless Lance may aggregate this read's rows. */
  public Optional<AggregateSource> forAggregation() {
    Options options = spec().options();
    return options.get(Settings.PUSHDOWN)
            && options.get(Settings.AGGREGATE_PUSHDOWN)
            && spec().snapshot().capabilities().canFilter()
        ? Optional.of(new AggregateSource(spec(), description()))
        : Optional.empty();
  }

  @Override
  List<String> joinKeyColumns() {
    return hints.joins().keys().columns().map(column -> column.path().get(0)).distinct().toList();
  }

  @Override
  public Optional<DriverRead> onDriver() {
    return SmallLookup.of(spec());
  }

  @Override
  public MicroBatchStream toMicroBatchStream(String checkpointLocation) {
    return stream.apply(spec());
  }

  @Override
  Estimate estimate() {
    long bytes = planner().estimateBytes();
    long rows = planner().skipping().rows();
    Optional<SampledSize> sample =
        bytes > SQLConf.get().autoBroadcastJoinThreshold()
                && planner().skipping().fragments().size() <= CostModel.MOST_SAMPLED_FRAGMENTS
            ? SampledSize.of(spec(), planner().estimateTableBytes())
            : Optional.empty();
    if (sample.isPresent()) {
      rows = Math.min(rows, (long) Math.ceil(spec().snapshot().countRows() * sample.get().share()));
      bytes = rows * sample.get().rowBytes();
    }
    return new Estimate(
        OptionalLong.of(bytes),
        OptionalLong.of(rows),
        ColumnEstimates.of(spec(), planner().skipping()));
  }

  @Override
  public NamedReference[] filterAttributes() {
    RuntimeFilterBudget.Invitation invitation = invitesRuntimeFilters.get();
    FilterTranslator translator = translator();
    return Arrays.stream(readSchema().fieldNames())
        .filter(
            name ->
                invitation == RuntimeFilterBudget.Invitation.ALL
                    || (invitation == RuntimeFilterBudget.Invitation.PARTITIONS
                        && spec().snapshot().layout().partitionsBy(name)))
        .filter(name -> !hints.joins().settled().contains(name))
        .filter(name -> translator.isOrdered(List.of(name)))
        .map(name -> Expressions.column(QuotingUtils.quoteIdentifier(name)))
        .toArray(NamedReference[]::new);
  }
}
