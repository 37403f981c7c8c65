package dev.sparklance.search.join;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.index.VectorPartitions;
import dev.sparklance.option.SearchSettings;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.plan.Split;
import dev.sparklance.scan.task.Projection;
import dev.sparklance.search.IndexProbe;
import dev.sparklance.search.VectorSearch;
import dev.sparklance.search.Wanted;
import dev.sparklance.spark.Shipped;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.collections4.iterators.PeekingIterator;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.Tuple2;

/** Chooses how to join the queries that there turn out to be, and lays out the tasks for that. */
record JoinJobs(
    VectorSearch search, JoinKeys keys, Wanted wanted, JoinedRows output, SQLMetric pairs) {
  /** So few queries are answered through an index sooner than Spark starts the jobs of a scan. */
  private static final int FEW_QUERIES = 32;

  /** One search through an index takes about as long as reading this many numbers. */
  private static final long NUMBERS_PER_SEARCH = 1 << 21;

  /** The same for a graph, as the multiplications of a product. */
  private static final long PRODUCTS_PER_SEARCH = 1 << 26;

  private static final int LEAST_SAMPLE = 128;
  private static final int MOST_SAMPLE = 1024;
  private static final int QUERIES_PER_SAMPLE = 80;
  private static final int MOST_SPLITS_PER_TASK = 16;

  JavaRDD<InternalRow> run(Queries queries) {
    if (queries.count() == 0 || search.all().splits().isEmpty()) {
      return JavaSparkContext.fromSparkContext(queries.batches().context()).emptyRDD();
    }
    Optional<VectorPartitions> partitions =
        VectorSearch.suitedIndex(search.exact(), search.field())
            .filter(index -> !search.field().multi())
            .flatMap(index -> VectorPartitions.of(index, search.field().dimension()));
    return searchesEach(queries.count(), partitions)
        ? oneByOne(queries)
        : inBlocks(queries, partitions);
  }

  /** Whether asking lance-core's index for each query beats reading the table. */
  private boolean searchesEach(long queries, Optional<VectorPartitions> partitions) {
    IndexProbe probe = search.probe();
    if (probe == null || !keys.types().isEmpty()) {
      return false;
    }
    long numbers = probe.rows() * search.field().dimension();
    return probe.refineFactor() != null
        || partitions.isEmpty()
        || queries <= Math.max(FEW_QUERIES, numbers / NUMBERS_PER_SEARCH)
        || (probe.graph() && numbers / probe.partitions() > PRODUCTS_PER_SEARCH);
  }

  private JavaRDD<InternalRow> oneByOne(Queries queries) {
    VectorSearch shipped = search;
    Wanted rows = wanted;
    JoinedRows joined = output;
    return queries
        .batches()
        .mapPartitions(
            batches -> joined.of(new SingleSearches(shipped, rows, opened(batches)), false));
  }

  private JavaRDD<InternalRow> inBlocks(Queries queries, Optional<VectorPartitions> partitions) {
    Snapshot snapshot = output.stored().snapshot();
    // A blob is opened by its row's id.
    boolean byAddress =
        snapshot.capabilities().keepsRowIds() && new Projection(output.stored()).blobColumns() == 0;
    TableRows table = new TableRows(search.field(), search.exact(), keys, byAddress);
    Routing routing = partitions.flatMap(found -> survey(table, found, queries)).orElse(null);
    JoinTask.Plan plan = new JoinTask.Plan(table, wanted, routing, pairs);

    double share = routing == null ? 1 : (double) routing.probes() / routing.partitions().count();
    CostModel costs = table.read().costs();
    int cores = queries.batches().context().defaultParallelism();
    double tasks =
        cores
            * Math.ceil(
                share
                    * (double) queries.count()
                    * (double) snapshot.countRows()
                    / (double) costs.joinTaskPairs()
                    / cores);
    double blocks =
        Math.ceil(
            (double) (queries.bytes() + queries.count() * plan.bytesPerQuery())
                / (double) costs.joinBlockBytes());
    int stored = queries.batches().getNumPartitions();
    List<Split> splits = packedSplits(tasks / Math.min(blocks, stored));
    int queryTasks = (int) Math.min(stored, Math.max(blocks, Math.ceil(tasks / splits.size())));

    // Lists of k rows must meet to be merged, whereas all rows within a distance are final.
    boolean merges = wanted.hasCount() && splits.size() > 1;
    JavaPairRDD<Shipped, Tuple2<Shipped, Long>> grid =
        queries
            .batches()
            .coalesce(queryTasks)
            .cartesian(
                JavaSparkContext.fromSparkContext(queries.batches().context())
                    .parallelize(
                        IntStream.range(0, splits.size())
                            .mapToObj(i -> new Tuple2<>(new Shipped(splits.get(i)), (long) i))
                            .toList(),
                        splits.size()));
    JoinedRows joined = output;
    if (!merges) {
      return grid.mapPartitions(cell -> joined.of(join(plan, cell, true), byAddress));
    }
    return grid.mapPartitionsToPair(
            cell ->
                IteratorUtils.transformedIterator(
                    join(plan, cell, false),
                    found -> new Tuple2<>(found.batch(), new Shipped(found))))
        .repartitionAndSortWithinPartitions(new HashPartitioner(Math.max(queryTasks, cores)))
        .values()
        .mapPartitions(parts -> joined.of(Found.merge(opened(parts)), byAddress));
  }

  private Optional<Routing> survey(TableRows table, VectorPartitions partitions, Queries queries) {
    Optional<Integer> nprobes = search.exact().vectors().options().find(SearchSettings.NPROBES);
    // The survey is itself an exact join, and reads the table.
    if (partitions.count() < 2 || (nprobes.isEmpty() && queries.count() < 3 * LEAST_SAMPLE)) {
      return Optional.empty();
    }
    int size =
        (int) Math.max(LEAST_SAMPLE, Math.min(MOST_SAMPLE, queries.count() / QUERIES_PER_SAMPLE));
    return new Survey(table, partitions, wanted, queries.sample(size, search.field().dimension()))
        .run(packedSplits(queries.batches().context().defaultParallelism()), nprobes);
  }

  /** The table's splits, with neighbours joined so that about this many are left. */
  private List<Split> packedSplits(double count) {
    List<Split> splits = search.all().splits();
    int size = (int) Math.min(MOST_SPLITS_PER_TASK, Math.ceil(splits.size() / Math.ceil(count)));
    return ListUtils.partition(splits, size).stream()
        .map(some -> new Split(some.stream().flatMap(split -> split.ranges().stream()).toList()))
        .toList();
  }

  /** A cell of the grid pairs each of its batches with the same split, and that split's number. */
  private static Iterator<Found> join(
      JoinTask.Plan plan, Iterator<Tuple2<Shipped, Tuple2<Shipped, Long>>> cell, boolean isFinal) {
    var entries = PeekingIterator.peekingIterator(cell);
    if (!entries.hasNext()) {
      return Collections.emptyIterator();
    }
    Tuple2<Shipped, Long> split = entries.peek()._2();
    return new JoinTask(
        plan,
        (Split) split._1().open(),
        isFinal || split._2() == 0,
        opened(IteratorUtils.transformedIterator(entries, Tuple2::_1)));
  }

  @SuppressWarnings("unchecked")
  private static <T> Iterator<T> opened(Iterator<Shipped> values) {
    return IteratorUtils.transformedIterator(values, value -> (T) value.open());
  }
}
