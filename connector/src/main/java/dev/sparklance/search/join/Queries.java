package dev.sparklance.search.join;

import dev.sparklance.spark.Shipped;
import java.io.Serializable;
import java.util.Comparator;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.spark.Partitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import scala.Tuple2;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/**
 * The queries of a join, in batches that a shuffle has stored. So they are computed once, however
 * many tasks read them.
 */
record Queries(JavaRDD<Shipped> batches, long count, long bytes) {
  /** Deals the batches to its partitions in turn. */
  private static final class InTurn extends Partitioner {
    private static final long serialVersionUID = 1;
    private final int partitions;

    InTurn(int partitions) {
      this.partitions = partitions;
    }

    @Override
    public int numPartitions() {
      return partitions;
    }

    @Override
    public int getPartition(Object batchId) {
      long id = (Long) batchId;
      return (int) (((id >> Integer.SIZE) + (int) id) % partitions);
    }
  }

  /** Runs the job that computes and checks them. */
  static Queries store(RDD<InternalRow> rows, QueryBatcher batcher) {
    ClassTag<Tuple2<Long, Shipped>> pairs = ClassTag.apply(Tuple2.class);
    // A batch's id depends on the order of the rows, which Spark must know to retry a task.
    RDD<Tuple2<Long, Shipped>> packed =
        rows.mapPartitionsWithIndex(packing(batcher), false, true, pairs);
    JavaRDD<Shipped> batches =
        JavaPairRDD.fromJavaRDD(packed.toJavaRDD())
            .partitionBy(
                new InTurn(Math.max(rows.getNumPartitions(), rows.context().defaultParallelism())))
            .values();
    long[] totals =
        batches.aggregate(
            new long[2],
            (sum, each) -> {
              QueryBatch batch = (QueryBatch) each.open();
              return new long[] {sum[0] + batch.size(), sum[1] + batch.bytes()};
            },
            (one, other) -> new long[] {one[0] + other[0], one[1] + other[1]});
    return new Queries(batches, totals[0], totals[1]);
  }

  /** About this many queries, from all over, without their rows. */
  QueryBatch sample(int size, int dimension) {
    double share = (double) size / count;
    QueryBatch sample = QueryBatch.empty(0, dimension);
    batches.map(each -> new Shipped(sample((QueryBatch) each.open(), share))).collect().stream()
        .map(each -> (QueryBatch) each.open())
        .sorted(Comparator.comparingLong(QueryBatch::id))
        .forEach(
            some -> IntStream.range(0, some.size()).forEach(query -> sample.addFrom(some, query)));
    return sample;
  }

  private static QueryBatch sample(QueryBatch batch, double share) {
    SplittableRandom random = new SplittableRandom(batch.id());
    QueryBatch some = QueryBatch.empty(batch.id(), batch.vectors().dimension());
    UnsafeRow none = UnsafeRow.createFromByteArray(0, 0);
    for (int query = 0; query < batch.size(); query++) {
      if (random.nextDouble() < share) {
        some.add(none, batch.keys().get(query), batch.vectors().get(query));
      }
    }
    return some;
  }

  private static scala.Function2<
          Object,
          scala.collection.Iterator<InternalRow>,
          scala.collection.Iterator<Tuple2<Long, Shipped>>>
      packing(QueryBatcher batcher) {
    return (scala.Function2<
                Object,
                scala.collection.Iterator<InternalRow>,
                scala.collection.Iterator<Tuple2<Long, Shipped>>>
            & Serializable)
        (partition, rows) ->
            CollectionConverters.asScala(
                    batcher.batches((Integer) partition, CollectionConverters.asJava(rows)))
                .map(batch -> new Tuple2<>(batch.id(), new Shipped(batch)));
  }
}
