package dev.sparklance.integration.harness;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Starts several writers at the same moment. */
public final class Race {
  private Race() {}

  /** Runs writers 0 to {@code count - 1} to their ends, and returns the failures by writer. */
  public static Map<Integer, Throwable> run(int count, IntConsumer writer)
      throws InterruptedException {
    CyclicBarrier start = new CyclicBarrier(count);
    List<Callable<Integer>> writers =
        IntStream.range(0, count)
            .<Callable<Integer>>mapToObj(
                number ->
                    () -> {
                      start.await();
                      writer.accept(number);
                      return number;
                    })
            .toList();
    ExecutorService threads = Executors.newFixedThreadPool(count);
    try {
      List<Future<Integer>> outcomes = threads.invokeAll(writers);
      Map<Integer, Throwable> failures = new HashMap<>();
      for (int number = 0; number < count; number++) {
        try {
          outcomes.get(number).get();
        } catch (ExecutionException e) {
          failures.put(number, e.getCause());
        }
      }
      return failures;
    } finally {
      threads.shutdownNow();
    }
  }
}
