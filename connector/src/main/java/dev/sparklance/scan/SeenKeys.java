package dev.sparklance.scan;

import dev.sparklance.spark.Scala;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.CollectionAccumulator;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * The hashes of the keys in a MERGE's source. The tasks that read the source note them, so they are
 * those that the statement used even if the source would not give the same rows twice. Spark's
 * generated code calls the public methods.
 */
public final class SeenKeys implements Serializable {

  private static final long serialVersionUID = 1;

  /** Past this many, which take 32 MB, every key counts as seen. */
  private static final int MOST_KEYS = 4 << 20;

  /** How many times its even share of them one task may report. */
  private static final int MOST_SKEW = 4;

  private static final long SEED = 42;

  /** An empty array stands for too many. */
  private final CollectionAccumulator<long[]> reported;

  private transient LongStream.@Nullable Builder ofTask;
  private transient long room;
  private transient long @Nullable [] sorted;
  private transient boolean tooMany;

  public SeenKeys(SparkContext context) {
    reported = context.collectionAccumulator();
  }

  /** A condition that every row of the source meets, and that notes its key. */
  public Expression noting(List<Expression> key) {
    return call("add", key, false);
  }

  public static boolean isNoting(Expression condition) {
    return condition instanceof Invoke call
        && call.targetObject() instanceof Literal target
        && target.value() instanceof SeenKeys;
  }

  /**
   * A condition that a row meets if its key was noted. It can be tested once the source has been
   * read.
   */
  public Expression holding(List<Expression> key) {
    return call("contains", key, true);
  }

  public boolean add(long hash) {
    if (ofTask == null) {
      TaskContext task = TaskContext.get();
      if (task == null) {
        // Spark's optimizer filters a list of values itself.
        reported.add(new long[] {hash});
        return true;
      }
      LongStream.Builder hashes = LongStream.builder();
      ofTask = hashes;
      room = (long) MOST_SKEW * MOST_KEYS / Math.max(MOST_SKEW, task.numPartitions());
      task.addTaskCompletionListener(
          (TaskCompletionListener)
              done -> reported.add(room < 0 ? new long[0] : hashes.build().toArray()));
    }
    if (--room >= 0) {
      ofTask.add(hash);
    }
    return true;
  }

  public boolean contains(long hash) {
    if (sorted == null) {
      List<long[]> parts = reported.value();
      tooMany =
          parts.stream().anyMatch(part -> part.length == 0)
              || parts.stream().mapToLong(part -> part.length).sum() > MOST_KEYS;
      sorted =
          tooMany ? new long[0] : parts.stream().flatMapToLong(Arrays::stream).sorted().toArray();
    }
    return tooMany || Arrays.binarySearch(sorted, hash) >= 0;
  }

  private Expression call(String method, List<Expression> key, boolean deterministic) {
    return new Invoke(
        Literal.fromObject(this),
        method,
        DataTypes.BooleanType,
        Scala.seq(List.of(new XxHash64(Scala.seq(key), SEED))),
        Scala.seq(List.of()),
        true,
        false,
        deterministic);
  }

  @Override
  public String toString() {
    return "sourceKeys";
  }
}
