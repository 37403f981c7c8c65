package dev.sparklance.engine.file;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sparklance.engine.TableDirectory;
import dev.sparklance.error.LanceException;
import dev.sparklance.error.Refusal;
import dev.sparklance.table.DataFragment;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Encodes a task's batches into data files on a second thread, while the task fills the next. */
public final class FragmentWriter {
  private static final int QUEUE_LENGTH = 3;
  private static final long POLL_MILLIS = 20;

  private enum Signal {
    END_OF_FILE,
    END
  }

  private final FileSpec spec;
  private final BlockingQueue<Object> queue = new ArrayBlockingQueue<>(QUEUE_LENGTH);
  private final List<DataFragment> written = new CopyOnWriteArrayList<>();
  private final DataFileWriter files;
  private final Thread encoder;
  private volatile @Nullable Throwable failure;
  private volatile boolean aborted;

  /** What the encoder took from the queue last. Only it, and lance-core on its behalf, look. */
  private volatile Object current = Signal.END_OF_FILE;

  public FragmentWriter(FileSpec spec, FilePurpose purpose) {
    this.spec = spec;
    files = new DataFileWriter(spec, purpose, written::add);
    encoder = new Thread(this::encodeFiles, "lance-writer for " + Thread.currentThread().getName());
    encoder.setDaemon(true);
  }

  /** Adds a batch to the current file, and takes over the closing of it. */
  public void write(FilledBatch batch) {
    try {
      send(batch);
    } catch (RuntimeException e) {
      batch.close();
      throw e;
    }
  }

  /** Makes the next batch start a new file. */
  public void endFile() {
    send(Signal.END_OF_FILE);
  }

  /** The files that are complete so far. */
  public List<DataFragment> written() {
    return List.copyOf(written);
  }

  /** Waits for all files to be complete. */
  public List<DataFragment> finish() {
    if (encoder.isAlive()) {
      send(Signal.END);
      awaitEncoder();
    }
    rethrowFailure();
    return written();
  }

  /** Stops, and deletes what was written. The open file is completed first, to learn its name. */
  public void abort() {
    aborted = true;
    awaitEncoder();
    for (Object left = queue.poll(); left != null; left = queue.poll()) {
      if (left instanceof FilledBatch batch) {
        batch.close();
      }
    }
    TableDirectory.discard(spec.table(), written);
  }

  private void send(Object item) {
    if (encoder.getState() == Thread.State.NEW) {
      encoder.start();
    }
    try {
      do {
        rethrowFailure();
      } while (!queue.offer(item, POLL_MILLIS, MILLISECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw spec.table().failure("finish writing", e);
    }
  }

  private void awaitEncoder() {
    boolean interrupted = false;
    while (encoder.isAlive()) {
      try {
        encoder.join();
      } catch (InterruptedException e) {
        // Native code may still be reading our buffers.
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void rethrowFailure() {
    Throwable cause = failure;
    if (cause instanceof Refusal refusal) {
      throw refusal.rethrown();
    } else if (cause instanceof LanceException explained) {
      throw new LanceException(String.valueOf(explained.getMessage()), explained);
    } else if (cause != null) {
      throw spec.table().failure("write to", cause);
    }
  }

  private void encodeFiles() {
    try {
      while (current != Signal.END) {
        current = receive();
        if (current instanceof FilledBatch first) {
          encodeFile(first);
        }
      }
    } catch (Throwable e) {
      failure = e;
    }
  }

  private void encodeFile(FilledBatch first) throws IOException {
    AtomicReference<FilledBatch> unsent = new AtomicReference<>(first);
    try {
      files.write(() -> Optional.ofNullable(unsent.getAndSet(null)).or(this::nextInFile));
    } finally {
      Optional.ofNullable(unsent.get()).ifPresent(FilledBatch::close);
    }
  }

  private Optional<FilledBatch> nextInFile() {
    current = receive();
    return current instanceof FilledBatch batch ? Optional.of(batch) : Optional.empty();
  }

  private Object receive() {
    try {
      while (!aborted) {
        Object item = queue.poll(POLL_MILLIS, MILLISECONDS);
        if (item != null) {
          return item;
        }
      }
    } catch (InterruptedException e) {
      failure = e;
    }
    return Signal.END;
  }
}
