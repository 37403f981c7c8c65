package dev.sparklance.engine.index;

import dev.sparklance.engine.Snapshot;
import java.lang.ref.SoftReference;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

/** Holds what was read of an index, which the heap may take back between searches. */
final class SoftCache<T> {
  private SoftReference<T> held = new SoftReference<>(null);

  private SoftCache() {}

  /** Like {@link Snapshot#remember}, but reads again if the heap took the value. */
  static <T> T remember(Snapshot snapshot, Object key, Callable<T> reading) {
    return snapshot
        .remember(key, "search", unused -> new SoftCache<T>())
        .get(() -> snapshot.attempt("read an index of", reading));
  }

  private synchronized T get(Supplier<T> reading) {
    T value = Objects.requireNonNullElseGet(held.get(), reading);
    held = new SoftReference<>(value);
    return value;
  }
}
