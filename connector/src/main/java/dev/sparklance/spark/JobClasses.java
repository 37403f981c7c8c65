package dev.sparklance.spark;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The class loader that has a job's jars, for the threads of lance-core, which have none. */
public record JobClasses(@Nullable ClassLoader loader) {
  public static JobClasses ofThisThread() {
    return new JobClasses(Thread.currentThread().getContextClassLoader());
  }

  public <T> T call(Callable<T> work) throws Exception {
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      return work.call();
    } finally {
      thread.setContextClassLoader(own);
    }
  }
}
