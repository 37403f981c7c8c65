package dev.sparklance.scan.task;

import dev.sparklance.engine.scan.RowSampler;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.plan.FragmentSlice;
import dev.sparklance.scan.plan.FragmentSummary;
import dev.sparklance.scan.plan.RowWidth;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.table.ColumnNames;
import dev.sparklance.table.DataFragment;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/** Sizes batches by bytes, though Lance can only be told a number of rows. */
public final class BatchSizer {

  private final ReadSpec spec;
  private final RowWidth width;

  BatchSizer(ReadSpec spec, Projection projection) {
    this.spec = spec;
    this.width = new RowWidth(spec.snapshot().schema(), projection);
  }

  /** The rows of this width that make a batch. */
  public static int rowsOfWidth(Options options, long rowBytes) {
    return (int)
        Math.max(
            1,
            Math.min(
                CostModel.of(options).mostBatchRows(),
                CostModel.BATCH_BYTES / Math.max(1, rowBytes)));
  }

  /** The bytes in a row of a read, as the types and the sizes of a fragment's files suggest. */
  public static long estimateWidth(ReadSpec spec, DataFragment fragment) {
    return new BatchSizer(spec, new Projection(spec)).widestByFiles(Split.of(fragment).slices());
  }

  /**
   * The bytes in a row of a read, from a few of a fragment's rows. Files cannot tell which column
   * holds their bytes.
   */
  public static long sampleWidth(ReadSpec spec, DataFragment fragment) {
    BatchSizer sizer = new BatchSizer(spec, new Projection(spec));
    if (sizer.knownWidth().isPresent()) {
      return sizer.knownWidth().getAsLong();
    }
    List<List<String>> variable = sizer.width.variablePaths();
    boolean canSample =
        !variable.isEmpty()
            && variable.stream().flatMap(List::stream).allMatch(ColumnNames::isAddressable);
    return canSample
        ? sizer.width.fixedBytes() + sizer.medianWidth(FragmentSummary.of(fragment), variable)
        : estimateWidth(spec, fragment);
  }

  int rows(List<FragmentSlice> slices) {
    return rowsOf(() -> widestRow(slices));
  }

  int rowsUnsampled(List<FragmentSlice> slices) {
    return rowsOf(() -> widestByFiles(slices));
  }

  private int rowsOf(LongSupplier rowBytes) {
    return spec.options()
        .find(Settings.BATCH_SIZE)
        .orElseGet(() -> rowsOfWidth(spec.options(), rowBytes.getAsLong()));
  }

  private long widestByFiles(List<FragmentSlice> slices) {
    long stored =
        slices.stream().mapToLong(slice -> slice.fragment().bytesPerRow()).max().orElse(0);
    return width.estimate(
        stored >= CostModel.UNSAMPLED_ROW_BYTES ? stored * CostModel.ASSUMED_COMPRESSION : stored);
  }

  long widestRow(List<FragmentSlice> slices) {
    return knownWidth().orElseGet(() -> widestBySample(slices));
  }

  /** The width of the widest row there can be, if statistics show that to be narrow. */
  private OptionalLong knownWidth() {
    if (width.variablePaths().isEmpty()
        || !spec.shortValues().keySet().containsAll(width.variablePaths())) {
      return OptionalLong.empty();
    }
    long bytes =
        width.fixedBytes()
            + width.variablePaths().stream()
                .mapToLong(path -> Integer.BYTES + spec.shortValues().getOrDefault(path, 0L))
                .sum();
    return bytes <= CostModel.NARROW_ROW_BYTES ? OptionalLong.of(bytes) : OptionalLong.empty();
  }

  private long widestBySample(List<FragmentSlice> slices) {
    List<List<String>> sampled =
        width.variablePaths().stream()
            .filter(path -> path.stream().allMatch(ColumnNames::isAddressable))
            .toList();
    if (sampled.isEmpty() || !spec.snapshot().capabilities().canReadParts()) {
      return widestByFiles(slices);
    }
    long measured =
        slices.stream()
            .map(FragmentSlice::fragment)
            .filter(
                fragment ->
                    fragment.liveRows() > CostModel.UNSAMPLED_ROWS
                        && fragment.bytesPerRow() < CostModel.UNSAMPLED_ROW_BYTES)
            .sorted(Comparator.comparingLong(FragmentSummary::bytesPerRow).reversed())
            .limit(CostModel.SAMPLED_FRAGMENTS)
            .mapToLong(fragment -> medianWidth(fragment, sampled))
            .max()
            .orElse(0);
    return Math.max(widestByFiles(slices), width.fixedBytes() + measured);
  }

  /** One huge row must not shrink every batch. {@link WideRows} finds the runs of such rows. */
  private long medianWidth(FragmentSummary fragment, List<List<String>> columns) {
    boolean withDeleted = DeletionMask.of(spec, List.of(FragmentSlice.allOf(fragment))).isPresent();
    return LongStream.range(0, CostModel.SAMPLES_PER_FRAGMENT)
        .map(
            i ->
                RowSampler.width(
                    spec.snapshot(),
                    fragment.id(),
                    i * (fragment.liveRows() - 1) / (CostModel.SAMPLES_PER_FRAGMENT - 1),
                    columns,
                    withDeleted))
        .sorted()
        .toArray()[CostModel.SAMPLES_PER_FRAGMENT / 2];
  }
}
