package dev.sparklance.stream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.storage.TableRef;
import java.io.IOException;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.connector.read.streaming.Offset;

/**
 * How far a stream has read. It also says where the stream began, since Spark keeps no offset for
 * the start of the first batch.
 */
final class Position extends Offset {
  /** Before the first batch, which decides where the stream begins. */
  static final Position UNSTARTED = new Position(0, false, 0, 0, 0);

  /** In place of a count of fragments: the version has no more to give. */
  static final int ALL = -1;

  private static final ObjectMapper JSON = new ObjectMapper();

  /** The first version whose rows are read. */
  final long first;

  /** Whether all rows of {@link #first} are read, and not only those that it added. */
  final boolean whole;

  final long version;

  /** Tells the version from one of the same number in another table. In microseconds. */
  final long createdAt;

  /** How many of the version's portions have been read. See {@link Feed}. */
  final int fragments;

  private Position(long first, boolean whole, long version, long createdAt, int fragments) {
    this.first = first;
    this.whole = whole;
    this.version = version;
    this.createdAt = createdAt;
    this.fragments = fragments;
  }

  /** The start of a stream, with none of its first version read. */
  static Position before(Snapshot first, boolean whole) {
    return new Position(first.version(), whole, 0, 0, 0).at(first, 0);
  }

  /** The start of a stream that waits for the next version. */
  static Position after(Snapshot latest) {
    return new Position(latest.version() + 1, false, 0, 0, 0).at(latest, ALL);
  }

  Position at(Snapshot snapshot, int fragments) {
    return new Position(
        first,
        whole,
        snapshot.version(),
        DateTimeUtils.instantToMicros(snapshot.createdAt()),
        fragments);
  }

  boolean isIn(Snapshot snapshot) {
    return equals(at(snapshot, fragments));
  }

  static Position parse(TableRef table, String json) {
    try {
      JsonNode node = JSON.readTree(json);
      return new Position(
          node.required("first").asLong(),
          node.required("whole").asBoolean(),
          node.required("version").asLong(),
          node.required("createdAt").asLong(),
          node.required("fragments").asInt());
    } catch (IOException | IllegalArgumentException e) {
      throw Refusal.invalidCheckpoint(
          table,
          "the checkpoint's offset %s is not of a Lance table. Give a new checkpointLocation."
              .formatted(json));
    }
  }

  @Override
  public String json() {
    return JSON.createObjectNode()
        .put("version", version)
        .put("fragments", fragments)
        .put("createdAt", createdAt)
        .put("first", first)
        .put("whole", whole)
        .toString();
  }
}
