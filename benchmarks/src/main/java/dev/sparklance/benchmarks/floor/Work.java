package dev.sparklance.benchmarks.floor;

/** What is timed, once all that it needs is ready. */
@FunctionalInterface
public interface Work {
  void run() throws Exception;
}
