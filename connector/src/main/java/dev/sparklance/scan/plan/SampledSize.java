package dev.sparklance.scan.plan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.scan.Batches;
import dev.sparklance.filter.Filter;
import dev.sparklance.filter.FilterColumn;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.task.Projection;
import dev.sparklance.schema.Fields;
import dev.sparklance.table.ColumnNames;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Bounds what a read returns, from random rows, so that Spark can broadcast a table that its filter
 * makes small. The bound errs upwards, since too low a figure would broadcast a huge table.
 */
public record SampledSize(double share, long rowBytes) {

  /**
   * Nothing unless a sample is cheap, and might bring {@code unfilteredBytes} under the threshold.
   */
  public static Optional<SampledSize> of(ReadSpec spec, long unfilteredBytes) {
    Snapshot snapshot = spec.snapshot();
    long threshold = SQLConf.get().autoBroadcastJoinThreshold();
    if (unfilteredBytes <= threshold
        || unfilteredBytes / CostModel.MOST_SAMPLED_SHRINKING > threshold
        || !snapshot.capabilities().canFilter()) {
      return Optional.empty();
    }
    Filter selective =
        Filter.allOf(
            spec.filter().and(spec.joinKeys()).conjuncts().stream()
                .filter(part -> !(part instanceof Filter.IsNull test && test.negated()))
                .toList());
    StructType columns =
        ReadSpec.of(snapshot, spec.columns(), spec.options()).where(selective).decodedColumns();

    ReadSpec sample = ReadSpec.of(snapshot, columns, spec.options());
    boolean mayShrink =
        !selective.keepsAll()
            || !new RowWidth(snapshot.schema(), new Projection(spec)).variablePaths().isEmpty();
    if (!mayShrink
        || unfilteredBytes / snapshot.countRows() > CostModel.MOST_SAMPLED_ROW_BYTES
        || !isFlat(sample)) {
      return Optional.empty();
    }
    try {
      return Optional.of(measure(spec, sample, selective));
    } catch (RuntimeException e) {
      // It may have met a row that the query would not, and that Spark cannot read.
      LoggerFactory.getLogger(SampledSize.class).debug("Cannot sample {}", snapshot, e);
      return Optional.empty();
    }
  }

  private static SampledSize measure(ReadSpec spec, ReadSpec sample, Filter filter) {
    List<Long> positions =
        new SplittableRandom(0)
            .longs(CostModel.SIZE_SAMPLES, 0, spec.snapshot().countRows())
            .sorted()
            .distinct()
            .boxed()
            .toList();
    Projection projection = new Projection(sample, false);

    long passed = 0;
    long bytes = 0;
    try (Batches batches = Batches.takeAt(spec.snapshot(), positions, projection.paths())) {
      while (batches.next()) {
        ColumnarBatch rows = projection.present(batches);
        passed +=
            IntStream.range(0, rows.numRows())
                .filter(i -> filter.test(column -> value(rows.getRow(i), sample.columns(), column)))
                .count();
        for (String column : spec.columns().fieldNames()) {
          bytes += batches.vector(List.of(column)).getBufferSize();
        }
      }
    }
    // About the upper end of a 95% interval for a count.
    double most = passed + 2 * Math.sqrt((double) passed) + 3;
    return new SampledSize(Math.min(1, most / positions.size()), 1 + bytes / positions.size());
  }

  private static @Nullable Object value(InternalRow row, StructType columns, FilterColumn column) {
    int ordinal = columns.fieldIndex(column.path().get(0));
    return row.isNullAt(ordinal) ? null : row.get(ordinal, column.type());
  }

  private static boolean isFlat(ReadSpec sample) {
    return Arrays.stream(sample.columns().fieldNames())
        .allMatch(
            name ->
                ColumnNames.isAddressable(name)
                    && sample
                        .snapshot()
                        .schema()
                        .find(List.of(name))
                        .filter(field -> field.getChildren().isEmpty() && !Fields.isBlob(field))
                        .isPresent());
  }
}
