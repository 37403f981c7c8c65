package dev.sparklance.table;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value that is worked out when it is first asked for, and then kept. */
public final class Lazy<T> {
  private final Supplier<T> compute;
  private @Nullable T value;

  public Lazy(Supplier<T> compute) {
    this.compute = compute;
  }

  public synchronized T get() {
    if (value == null) {
      value = compute.get();
    }
    return value;
  }
}
