package dev.sparklance.scan.task;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.file.StoredFiles;
import dev.sparklance.scan.plan.FragmentSlice;
import dev.sparklance.scan.plan.ScanRange;
import dev.sparklance.storage.Location;
import dev.sparklance.table.DataFile;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.rdd.InputFileBlockHolder;

/** Tells Spark's {@code input_file_name()} which data file a task is reading. */
final class InputFiles {
  private InputFiles() {}

  /** The same rows, in ranges of one fragment each. */
  static List<ScanRange> apart(List<ScanRange> ranges) {
    return ranges.stream()
        .flatMap(
            range ->
                range.slices().isEmpty()
                    ? Stream.of(range)
                    : range.slices().stream()
                        .flatMap(slice -> ScanRange.of(List.of(slice)).stream()))
        .toList();
  }

  /** A fragment whose columns lie in several files goes by the first. */
  static void announce(Snapshot snapshot, ScanRange range) {
    for (FragmentSlice slice : range.slices()) {
      DataFile file = snapshot.metadata().fragment(slice.fragment().id()).dataFiles().get(0);
      StoredFiles.locate(snapshot, file.stored())
          .ifPresentOrElse(
              // Spark's file sources show a URL.
              place -> InputFileBlockHolder.set(urlOf(place), 0, file.bytes()),
              InputFileBlockHolder::unset);
    }
  }

  private static String urlOf(Location file) {
    return new Path(file.scheme(), file.authority(), file.path()).toUri().toString();
  }
}
