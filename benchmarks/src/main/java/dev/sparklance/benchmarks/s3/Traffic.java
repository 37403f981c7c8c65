package dev.sparklance.benchmarks.s3;

/** What has passed between Spark and a store, in both directions. */
public record Traffic(long requests, long bytes) {
  public static final Traffic NONE = new Traffic(0, 0);

  public Traffic since(Traffic earlier) {
    return new Traffic(requests - earlier.requests, bytes - earlier.bytes);
  }
}
