package dev.sparklance.scan;

import dev.sparklance.option.Settings;
import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.ScanTask;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Returns, for each split, the number of rows that pass its filter. */
final class CountScan extends LanceScan {
  CountScan(ReadSpec spec, List<Predicate> pushed) {
    super(spec, pushed);
  }

  @Override
  public Optional<DriverRead> onDriver() {
    DriverRead count =
        () -> {
          InternalRow row = new GenericInternalRow(new Object[] {spec().snapshot().countRows()});
          return Optional.of(Stream.of(UnsafeProjection.create(readSchema()).apply(row)));
        };
    return Optional.of(count)
        .filter(unused -> spec().keepsAll() && spec().options().get(Settings.DRIVER_LOOKUPS));
  }

  @Override
  List<Split> splits(ScanPlanner read) {
    List<Split> splits = spec().keepsAll() ? List.of(Split.WHOLE_TABLE) : super.splits(read);
    // The sum of no counts would be NULL.
    return splits.isEmpty() ? List.of(Split.NO_ROWS) : splits;
  }

  @Override
  ScanTask task(ReadSpec read, Split split) {
    return new ScanTask.Count(read, split);
  }

  @Override
  public StructType readSchema() {
    return new StructType().add("count", DataTypes.LongType, false);
  }

  @Override
  List<String> pushedOperators() {
    return List.of("PushedAggregates: [COUNT(*)]");
  }

  @Override
  String accessPaths() {
    return spec().keepsAll() ? "manifest" : "filtered scan";
  }

  @Override
  Estimate estimate() {
    return new Estimate(Long.BYTES, 1);
  }
}
