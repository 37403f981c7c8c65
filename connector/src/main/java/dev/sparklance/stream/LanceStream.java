package dev.sparklance.stream;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Options;
import dev.sparklance.option.Setting;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.SchemaDrift;
import dev.sparklance.storage.TableRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.ReadAllAvailable;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.connector.read.streaming.SupportsTriggerAvailableNow;

/**
 * A table as a stream's source: its rows at the start, and then what its {@link Feed} makes of each
 * version.
 */
public final class LanceStream implements MicroBatchStream, SupportsTriggerAvailableNow {
  private final ReadSpec spec;
  private final TableRef table;
  private final Feed feed;
  private Optional<Snapshot> lastAvailable = Optional.empty();

  /** Spark asks for a batch's tasks several times. */
  private Map<List<Offset>, InputPartition[]> planned = Map.of();

  /** {@code past} is whether the table was loaded at a version that was named. */
  public LanceStream(ReadSpec spec, boolean past) {
    this(spec, past, new NewRows(spec));
  }

  LanceStream(ReadSpec spec, boolean past, Feed feed) {
    this.feed = feed;
    this.spec = spec;
    this.table = spec.snapshot().table();
    Options options = spec.options();
    for (Setting<?> setting : List.of(Settings.VERSION, Settings.TIMESTAMP, Settings.FRAGMENTS)) {
      if (past || options.given(setting).isPresent()) {
        throw Refusal.invalidOption(
            table,
            "a stream cannot be held to one version or to some fragments. Use the option"
                + " starting_version.");
      }
    }
  }

  @Override
  public Offset initialOffset() {
    return Position.UNSTARTED;
  }

  @Override
  public Offset deserializeOffset(String json) {
    return Position.parse(table, json);
  }

  @Override
  public void prepareForTriggerAvailableNow() {
    lastAvailable = Optional.of(Snapshot.latest(table));
  }

  /** Only tells our limits from the lack of any that {@code Trigger.Once} asks for. */
  @Override
  public ReadLimit getDefaultReadLimit() {
    return spec.options()
        .find(Settings.MAX_ROWS_PER_TRIGGER)
        .map(ReadLimit::maxRows)
        .or(() -> spec.options().find(Settings.MAX_VERSIONS_PER_TRIGGER).map(ReadLimit::maxFiles))
        .orElse(ReadLimit.allAvailable());
  }

  @Override
  public Offset latestOffset() {
    throw new UnsupportedOperationException("Spark gives a start and a limit");
  }

  @Override
  public Offset latestOffset(Offset start, ReadLimit limit) {
    Snapshot latest = lastAvailable.orElseGet(() -> Snapshot.latest(table));
    Position from = start.equals(Position.UNSTARTED) ? begin(latest) : (Position) start;
    feed.requireOwn(from, latest);
    long maxRows = most(Settings.MAX_ROWS_PER_TRIGGER, limit);
    long maxVersions = most(Settings.MAX_VERSIONS_PER_TRIGGER, limit);
    Position reached = from;
    long rows = 0;
    long versions = 0;
    for (long version = nextVersion(from);
        version <= latest.version() && versions < maxVersions;
        version++) {
      Snapshot snapshot;
      List<Long> portions;
      try {
        snapshot = readable(version);
        portions = feed.portions(snapshot, from);
      } catch (Refusal e) {
        // The versions before it are delivered, and the next batch meets it again.
        if (reached.equals(from)) {
          throw e;
        }
        return reached;
      }
      int step = feed.mayCut(snapshot, from) ? 1 : portions.size();
      for (int i = version == from.version ? from.fragments : 0; i < portions.size(); i += step) {
        int end = Math.min(portions.size(), i + step);
        long more = portions.subList(i, end).stream().mapToLong(Long::longValue).sum();
        if (rows > 0 && rows + more > maxRows) {
          return reached;
        }
        rows += more;
        reached = from.at(snapshot, end);
      }
      reached = from.at(snapshot, Position.ALL);
      versions += portions.isEmpty() ? 0 : 1;
    }
    return reached;
  }

  @Override
  public InputPartition[] planInputPartitions(Offset start, Offset end) {
    InputPartition[] tasks = planned.get(List.of(start, end));
    if (tasks == null) {
      tasks = plan((Position) start, (Position) end);
      planned = Map.of(List.of(start, end), tasks);
    }
    return tasks;
  }

  private InputPartition[] plan(Position start, Position end) {
    feed.requireOwn(end, Snapshot.latest(table));
    List<Feed.Span> spans = new ArrayList<>();
    for (long version = start.equals(Position.UNSTARTED) ? end.first : nextVersion(start);
        version <= end.version;
        version++) {
      spans.add(
          new Feed.Span(
              readable(version),
              version == start.version ? start.fragments : 0,
              version == end.version ? end.fragments : Position.ALL));
    }
    return feed.plan(spans, end);
  }

  private Snapshot readable(long version) {
    Snapshot snapshot = feed.version(version);

    if (snapshot.version() > spec.snapshot().version()) {
      try {
        SchemaDrift.requireReadable(snapshot, spec.columns(), spec.options());
      } catch (Refusal e) {
        throw Refusal.schemaMismatch(
            table,
            "version %d dropped, renamed or retyped one of the stream's columns (%s). Start the query again, with the same checkpoint, to read the new ones."
                .formatted(snapshot.version(), spec.columns().toDDL()));
      }
    }
    return snapshot;
  }

  private Position begin(Snapshot latest) {
    return VersionBound.start(table, spec.options())
        .map(bound -> bound.first(latest))
        .map(
            first ->
                first > latest.version()
                    ? Position.after(latest)
                    : Position.before(feed.version(first), false))
        .orElseGet(() -> Position.before(latest, true));
  }

  private long most(Setting<Integer> setting, ReadLimit limit) {
    return limit instanceof ReadAllAvailable
        ? Long.MAX_VALUE
        : spec.options().find(setting).map(Integer::longValue).orElse(Long.MAX_VALUE);
  }

  private static long nextVersion(Position position) {
    return position.fragments == Position.ALL ? position.version + 1 : position.version;
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return feed.readers();
  }

  @Override
  public void commit(Offset end) {}

  @Override
  public void stop() {}

  @Override
  public String toString() {
    return "Lance stream from " + table;
  }
}
