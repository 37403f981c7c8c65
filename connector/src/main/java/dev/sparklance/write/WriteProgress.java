package dev.sparklance.write;

/** What a task has written so far. */
public record WriteProgress(long rows, long bytes, long files) {
  public WriteProgress plus(WriteProgress other) {
    return new WriteProgress(rows + other.rows, bytes + other.bytes, files + other.files);
  }
}
