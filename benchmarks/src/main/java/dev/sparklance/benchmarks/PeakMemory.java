package dev.sparklance.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The most resident memory of this process: the heap, Arrow's buffers and lance-core's. */
public final class PeakMemory {
  private static final Path PROCESS = Path.of("/proc/self");

  private PeakMemory() {}

  /** Makes Linux start the peak again from the present size. */
  public static void reset() throws IOException {
    Files.writeString(PROCESS.resolve("clear_refs"), "5");
  }

  public static double megabytes() throws IOException {
    return Long.parseLong(
            Files.readString(PROCESS.resolve("status"))
                .replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1"))
        / 1024.0;
  }
}
