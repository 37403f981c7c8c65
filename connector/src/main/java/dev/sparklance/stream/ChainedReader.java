package dev.sparklance.stream;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.jspecify.annotations.Nullable;

/** Reads one thing after another, with one open at a time. */
final class ChainedReader<T> implements PartitionReader<T> {
  private final Iterator<Supplier<PartitionReader<T>>> pending;
  private @Nullable PartitionReader<T> current;

  <P> ChainedReader(List<P> pieces, Function<P, PartitionReader<T>> open) {
    pending =
        pieces.stream()
            .<Supplier<PartitionReader<T>>>map(piece -> () -> open.apply(piece))
            .iterator();
  }

  @Override
  public boolean next() throws IOException {
    while (current == null || !current.next()) {
      close();
      if (!pending.hasNext()) {
        return false;
      }
      current = pending.next().get();
    }
    return true;
  }

  @Override
  public T get() {
    return Objects.requireNonNull(current).get();
  }

  @Override
  public void close() throws IOException {
    PartitionReader<T> open = current;
    current = null;
    if (open != null) {
      open.close();
    }
  }
}
