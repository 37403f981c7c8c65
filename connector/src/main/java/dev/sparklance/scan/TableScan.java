package dev.sparklance.scan;

import dev.sparklance.filter.FilterTranslator;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.plan.SampledSize;
import dev.sparklance.scan.task.SmallLookup;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;

/** Returns every row that passes its filter. A join can narrow it, and Lance can aggregate it. */
public final class TableScan extends RuntimeFilteredScan {
  private final BooleanSupplier invitesRuntimeFilters;
  private final Function<ReadSpec, MicroBatchStream> stream;

  TableScan(ReadSpec spec, List<Predicate> pushed, Function<ReadSpec, MicroBatchStream> stream) {
    super(spec, pushed);
    this.stream = stream;
    invitesRuntimeFilters = QueryState.current().runtimeFilters().enter(spec.snapshot());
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
  public Optional<DriverRead> onDriver() {
    return SmallLookup.of(spec());
  }

  @Override
  public MicroBatchStream toMicroBatchStream(String checkpointLocation) {
    return stream.apply(spec());
  }

  @Override
  Estimate estimate() {
    Estimate whole = super.estimate();
    return SampledSize.of(spec(), whole.sizeInBytes().orElseThrow())
        .map(
            sample -> {
              long rows = (long) Math.ceil(whole.numRows().orElseThrow() * sample.share());
              return new Estimate(rows * sample.rowBytes(), rows);
            })
        .orElse(whole);
  }

  @Override
  public NamedReference[] filterAttributes() {
    if (!invitesRuntimeFilters.getAsBoolean()) {
      return new NamedReference[0];
    }
    FilterTranslator translator = translator();
    return Arrays.stream(readSchema().fieldNames())
        .filter(name -> translator.isOrdered(List.of(name)))
        .map(name -> Expressions.column(QuotingUtils.quoteIdentifier(name)))
        .toArray(NamedReference[]::new);
  }
}
