package dev.sparklance.scan;

import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.filter.sql.LanceSql;
import dev.sparklance.scan.decode.Decodable;
import dev.sparklance.scan.plan.FragmentPruner;
import dev.sparklance.scan.plan.ScanPlanner;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.ReadMetrics;
import dev.sparklance.scan.task.ScanTask;
import dev.sparklance.schema.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.connector.read.colstats.ColumnStatistics;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * What all scans of one version share: the plan's text, the statistics, and the way to the tasks.
 */
public abstract class LanceScan implements Scan, SupportsReportStatistics, DriverRead.Source {
  private static final int MAX_DESCRIBED_FILTER = 1_000;

  record Estimate(
      OptionalLong sizeInBytes,
      OptionalLong numRows,
      Map<NamedReference, ColumnStatistics> columnStats)
      implements Statistics {

    Estimate(long bytes, long rows) {
      this(OptionalLong.of(bytes), OptionalLong.of(rows), Map.of());
    }
  }

  private final ReadSpec spec;
  private final List<Predicate> pushed;
  private final String pushedText;
  private final ScanPlanner planner;

  /**
   * The tasks for each narrowing of the read, since Spark asks again whenever it copies the plan.
   */
  private final Map<ReadSpec, List<ScanTask>> planned = new ConcurrentHashMap<>();

  private volatile List<ScanTask> lastPlanned = List.of();
  private @Nullable Estimate estimate;

  /** {@code pushed} are the predicates that the read's filter was made from. */
  LanceScan(ReadSpec spec, List<Predicate> pushed) {
    this.spec = spec;
    this.pushed = pushed;
    planner = new ScanPlanner(spec);
    pushedText = StringUtils.abbreviate(pushed.toString(), MAX_DESCRIBED_FILTER);
  }

  public final ReadSpec spec() {
    return spec;
  }

  /** Every row that the scan depends on passes these. */
  public final List<Predicate> pushed() {
    return pushed;
  }

  @Override
  public Optional<DriverRead> onDriver() {
    return Optional.empty();
  }

  /** What was pushed into it beside filters and columns, as the plan shows it. */
  List<String> pushedOperators() {
    return List.of();
  }

  /** The columns that the keys of other tables filter. */
  List<String> joinKeyColumns() {
    return List.of();
  }

  /** What else an equal scan has. */
  Object otherState() {
    return List.of();
  }

  final ScanPlanner planner() {
    return planner;
  }

  /** {@code read} plans this scan's read, or a narrower one. */
  List<Split> splits(ScanPlanner read) {
    return read.plan();
  }

  List<ScanTask> tasks(ScanPlanner read) {
    return splits(read).stream().map(split -> task(read.skipping().leftIn(split), split)).toList();
  }

  ScanTask task(ReadSpec read, Split split) {
    return new ScanTask.Rows(read, split);
  }

  Estimate estimate() {
    return new Estimate(planner.estimateBytes(), planner.skipping().rows());
  }

  /** The ways in which tasks may get the rows. Spark's UI shows which they chose. */
  String accessPaths() {
    if (Decodable.includes(spec)) {
      return "decoded in the JVM";
    }
    if (spec.filter().keepsAll() || !spec.order().isEmpty()) {
      return spec.filter().keepsAll() ? "scan" : "filtered scan";
    }
    return spec.filterIsOptional()
        ? "fetch by id, filtered scan or scan"
        : "fetch by id or filtered scan";
  }

  @Override
  public StructType readSchema() {
    return spec.columns();
  }

  @Override
  public final String description() {
    List<String> parts =
        new ArrayList<>(
            List.of("Lance version " + spec.snapshot().version(), "PushedFilters: " + pushedText));
    List<String> inside =
        spec.filter().conjuncts().stream()
            .filter(part -> part.columns().anyMatch(column -> isArrayOrJson(column.path())))
            .map(part -> LanceSql.render(part, spec.snapshot().schema()))
            .toList();
    if (!inside.isEmpty()) {
      parts.add(
          "PushedFunctions: " + StringUtils.abbreviate(inside.toString(), MAX_DESCRIBED_FILTER));
    }
    if (!joinKeyColumns().isEmpty()) {
      parts.add("JoinKeys: " + joinKeyColumns());
    }
    parts.addAll(pushedOperators());
    List<String> indexes =
        spec.filter().conjuncts().stream()
            .flatMap(part -> FragmentPruner.indexFor(spec, part).stream())
            .map(IndexEntry::name)
            .distinct()
            .toList();
    if (!indexes.isEmpty()) {
      parts.add("Indexes: " + indexes);
    }
    if (planner.skipping().applies()) {
      int read = planner.skipping().fragments().size();
      parts.add(
          "FragmentsRead: %d, FragmentsSkipped: %d"
              .formatted(read, spec.snapshot().fragments().size() - read));
    }
    parts.add("AccessPath: " + accessPaths());
    parts.add("ReadSchema: " + readSchema().simpleString());
    return String.join(", ", parts);
  }

  @Override
  public Batch toBatch() {
    return batchOf(spec);
  }

  /** {@code read} is this scan's, or a narrower one. */
  final Batch batchOf(ReadSpec read) {
    return new ScanBatch(this, read);
  }

  @Override
  public final ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public final Statistics estimateStatistics() {
    if (estimate == null) {
      estimate = estimate();
    }
    return estimate;
  }

  @Override
  public final CustomMetric[] supportedCustomMetrics() {
    return ReadMetrics.supported();
  }

  @Override
  public final CustomTaskMetric[] reportDriverMetrics() {
    return ReadMetrics.ofPlan(spec.snapshot(), lastPlanned.stream().map(ScanTask::split).toList());
  }

  private boolean isArrayOrJson(List<String> path) {
    return spec.snapshot()
        .schema()
        .find(path)
        .filter(field -> Fields.isList(field) || Fields.isJson(field))
        .isPresent();
  }

  /** Spark reuses the result of an equal scan. It compares runtime filters itself. */
  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof LanceScan scan
        && getClass() == scan.getClass()
        && spec.equals(scan.spec)
        && pushedOperators().equals(scan.pushedOperators())
        && otherState().equals(scan.otherState());
  }

  @Override
  public final int hashCode() {
    return Objects.hash(spec.snapshot(), spec.columns(), pushedText);
  }

  private record ScanBatch(LanceScan scan, ReadSpec read) implements Batch {
    @Override
    public InputPartition[] planInputPartitions() {
      List<ScanTask> tasks =
          scan.planned.computeIfAbsent(
              read,
              unused -> scan.tasks(read.equals(scan.spec) ? scan.planner : new ScanPlanner(read)));
      scan.lastPlanned = tasks;
      return tasks.toArray(InputPartition[]::new);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
      return new ScanTask.Readers();
    }
  }
}
