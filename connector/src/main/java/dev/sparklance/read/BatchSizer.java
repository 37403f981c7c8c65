package dev.sparklance.read;

import dev.sparklance.engine.RowSampler;
import dev.sparklance.engine.ScanRequest;
import dev.sparklance.option.FileFormat;
import dev.sparklance.option.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/** Sizes batches by bytes, though Lance can only be told a number of rows. */
public final class BatchSizer {
  private static final int MOST_ROWS = 32_768;
  private static final long BATCH_BYTES = 6 << 20;

  /**
   * Fewer rows than this are harmless in one batch, and a fragment has a sample for each such run.
   */
  static final int HARMLESS_ROWS = 64;

  private static final int SAMPLES_PER_FRAGMENT = 6;
  private static final int SAMPLES_PER_CALL = 48;

  /** Rows this wide on disk are too costly to sample, and are taken to be compressed this much. */
  private static final long WIDE_ROW = 64 << 10;

  private static final int ASSUMED_COMPRESSION = 2;

  private final ReadSpec spec;
  private final RowWidth width;

  BatchSizer(ReadSpec spec, List<List<String>> paths) {
    this.spec = spec;
    this.width = new RowWidth(spec.snapshot().schema(), paths);
  }

  /** The rows to fetch at once from anywhere in a version. */
  public static int rowsPerFetch(ReadSpec spec) {
    List<Split.Slice> slices = new SplitPlanner(spec).slicesOfAll();
    return new BatchSizer(spec, new Projection(spec).paths()).rows(slices);
  }

  int rows(List<Split.Slice> slices) {
    return rowsOf(() -> widestRow(slices));
  }

  int rowsUnsampled(List<Split.Slice> slices) {
    return rowsOf(() -> widestByFiles(slices));
  }

  private int rowsOf(LongSupplier rowBytes) {
    return spec.options()
        .find(Settings.BATCH_SIZE)
        .orElseGet(
            () -> (int) Math.max(1, Math.min(MOST_ROWS, BATCH_BYTES / rowBytes.getAsLong())));
  }

  private long widestByFiles(List<Split.Slice> slices) {
    long stored =
        slices.stream().mapToLong(slice -> slice.fragment().bytesPerRow()).max().orElse(0);
    return width.estimate(stored >= WIDE_ROW ? stored * ASSUMED_COMPRESSION : stored);
  }

  long widestRow(List<Split.Slice> slices) {
    List<List<String>> sampled =
        width.variablePaths().stream()
            .filter(path -> path.stream().allMatch(ScanRequest::isAddressable))
            .toList();
    long widest = widestByFiles(slices);
    List<Long> positions = new ArrayList<>();
    for (Split.Slice slice : slices) {
      Split.Extent fragment = slice.fragment();
      boolean wide = fragment.bytesPerRow() >= WIDE_ROW;

      long samples = wide ? 0 : Math.min(SAMPLES_PER_FRAGMENT, fragment.liveRows() / HARMLESS_ROWS);
      LongStream.range(0, samples)
          .forEach(i -> positions.add(slice.position() + i * fragment.liveRows() / samples));
    }
    if (sampled.isEmpty() || spec.snapshot().format() == FileFormat.LEGACY) {
      return widest;
    }
    for (int from = 0; from < positions.size(); from += SAMPLES_PER_CALL) {
      List<Long> some =
          List.copyOf(positions.subList(from, Math.min(positions.size(), from + SAMPLES_PER_CALL)));
      widest =
          Math.max(
              widest, width.fixedBytes() + RowSampler.meanWidth(spec.snapshot(), some, sampled));
    }
    return widest;
  }
}
