package dev.sparklance.write.rule;

import dev.sparklance.scan.ScanHints;
import dev.sparklance.spark.Cluster;
import dev.sparklance.spark.InnerQuery;
import dev.sparklance.spark.RowExpressions;
import dev.sparklance.spark.Scala;
import dev.sparklance.spark.Trees;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.TextBasedFileFormat;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Tells whether a write's input would make large files as it is, like a log in the order of time.
 * The shuffle would then take most of the write's time, and gain little.
 */
final class GroupedInput {

  private static final int SAMPLED_TASKS = 8;

  /**
   * A file is large if it has at least this share of what Spark aims to give a task after a
   * shuffle.
   */
  private static final int FILES_PER_ADVISORY_SIZE = 8;

  /** A task that meets more partitions than this is not read to its end. */
  private static final int MOST_PARTITIONS = 1000;

  private GroupedInput() {}

  /** The rows as they can be written, if that needs no shuffle. */
  static Optional<LogicalPlan> withoutShuffle(LogicalPlan rows, List<Expression> partition) {
    if (rows.exists(node -> !isCheap(node))) {
      return Optional.empty();
    }
    long leastBytes =
        (Long) SQLConf.get().getConf(SQLConf.ADVISORY_PARTITION_SIZE_IN_BYTES())
            / FILES_PER_ADVISORY_SIZE;
    double largeFiles = InnerQuery.optimize(rows).stats().sizeInBytes().doubleValue() / leastBytes;
    if (largeFiles < 2 && isOnePartition(rows, partition)) {
      return Optional.of(new Repartition(1, false, rows));
    }
    int cores = SparkSession.active().sparkContext().defaultParallelism();
    return Optional.of(rows)
        .filter(unused -> largeFiles >= cores && fillsFiles(rows, partition, leastBytes, cores));
  }

  /** As in {@code INSERT OVERWRITE t PARTITION (day = '2026-01-31')}. */
  private static boolean isOnePartition(LogicalPlan rows, List<Expression> partition) {
    return rows instanceof Project project
        && partition.stream()
            .map(part -> RowExpressions.inline(part, project.projectList()))
            .allMatch(part -> part.deterministic() && part.references().isEmpty());
  }

  /** Reads the partitions of a few of the input's tasks. */
  private static boolean fillsFiles(
      LogicalPlan rows, List<Expression> partition, long leastBytes, int cores) {

    LogicalPlan keys =
        new Project(
            Scala.seq(partition.stream().map(part -> Trees.alias(part, "key")).toList()), rows);
    JavaRDD<InternalRow> tasks =
        InnerQuery.prepare(InnerQuery.optimize(keys)).execute().toJavaRDD();
    int count = tasks.getNumPartitions();
    if (count < cores) {
      return false;
    }
    long leastRows = leastBytes / rows.schema().defaultSize();
    int[] sampled =
        IntStream.range(0, SAMPLED_TASKS)
            .map(i -> (int) ((long) i * count / SAMPLED_TASKS))
            .distinct()
            .toArray();
    return Arrays.stream(
            Cluster.withSessionSettings(
                () ->
                    tasks
                        .mapPartitions(each -> List.of(taskFillsFiles(each, leastRows)).iterator())
                        .collectPartitions(sampled)))
        .allMatch(answer -> answer.get(0));
  }

  private static boolean taskFillsFiles(Iterator<InternalRow> keys, long leastRows) {
    Set<InternalRow> seen = new HashSet<>();
    InternalRow last = null;
    long rows = 0;
    for (; keys.hasNext() && seen.size() <= MOST_PARTITIONS; rows++) {
      InternalRow key = keys.next();
      if (!key.equals(last)) {
        last = key.copy();
        seen.add(last);
      }
    }
    return !keys.hasNext() && rows >= leastRows * seen.size();
  }

  private static boolean isCheap(LogicalPlan node) {
    boolean narrow =
        node instanceof Project
            || node instanceof Filter
            || node instanceof Range
            || node instanceof InMemoryRelation
            || (node instanceof LogicalRelation files
                && files.relation() instanceof HadoopFsRelation stored
                && !(stored.fileFormat() instanceof TextBasedFileFormat))
            || (node instanceof DataSourceV2Relation relation
                && ScanHints.stateOf(relation).isPresent());
    return narrow
        && Scala.list(node.expressions()).stream()
            .noneMatch(
                each ->
                    each.exists(
                        part ->
                            part instanceof PlanExpression
                                || part instanceof UserDefinedExpression));
  }
}
