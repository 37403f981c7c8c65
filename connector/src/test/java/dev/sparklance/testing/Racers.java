package dev.sparklance.testing;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Starts actions at the same moment, each on a thread of its own. */
public final class Racers {
  private Racers() {}

  /** Returns the failures. */
  public static List<Throwable> race(int racers, IntConsumer action) throws InterruptedException {
    CyclicBarrier start = new CyclicBarrier(racers);
    List<Throwable> failures = new CopyOnWriteArrayList<>();
    List<Thread> threads =
        IntStream.range(0, racers)
            .mapToObj(
                racer ->
                    new Thread(
                        () -> {
                          try {
                            start.await();
                            action.accept(racer);
                          } catch (Throwable e) {
                            failures.add(e);
                          }
                        }))
            .toList();
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
    return failures;
  }
}
