package dev.sparklance.scan.join;

import dev.sparklance.filter.KeySet;
import java.util.Objects;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Gets a set of keys to the tasks that test rows against it. */
public final class KeyHandles {
  /** A set with more words is broadcast, and not sent with each task. */
  private static final int MOST_SENT_WORDS = 4096;

  private KeyHandles() {}

  public static KeySet.Handle of(KeySet set) {
    if (set.words().length <= MOST_SENT_WORDS) {
      return () -> set;
    }
    // Kryo cannot rebuild a record, so only the array is broadcast.
    Broadcast<long[]> words =
        JavaSparkContext.fromSparkContext(SparkSession.active().sparkContext())
            .broadcast(set.words());
    return new Broadcasted(set, words);
  }

  private static final class Broadcasted implements KeySet.Handle {
    private static final long serialVersionUID = 1;

    private final KeySet rest;
    private final Broadcast<long[]> words;
    private transient @Nullable KeySet whole;

    Broadcasted(KeySet set, Broadcast<long[]> words) {
      rest = set.withWords(new long[0]);
      this.words = words;
      whole = set;
    }

    @Override
    public KeySet get() {
      whole = Objects.requireNonNullElseGet(whole, () -> rest.withWords(words.value()));
      return whole;
    }
  }
}
