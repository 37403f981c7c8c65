package dev.sparklance.engine;

import dev.sparklance.engine.workaround.CallbackClasses;
import dev.sparklance.engine.workaround.NativeEnvironment;
import java.nio.ByteBuffer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.lance.JniLoader;
import org.lance.Session;

/** Loads lance-core's native library safely. Everything in this package starts here. */
public final class Native {
  /** Marks an exception that we throw into lance-core on purpose, and handle ourselves. */
  public interface Expected {}

  private static final BufferAllocator ALLOCATOR = load();

  private Native() {}

  /** The allocator for all Arrow memory that Lance touches. */
  public static BufferAllocator allocator() {
    return ALLOCATOR;
  }

  static Session sessionWithoutCaches() {
    return Session.builder().indexCacheSizeBytes(0).metadataCacheSizeBytes(0).build();
  }

  /** Bytes in the form in which lance-core takes them. */
  public static ByteBuffer direct(byte[] bytes) {
    return ByteBuffer.allocateDirect(bytes.length).put(bytes).flip();
  }

  private static BufferAllocator load() {
    // A native thread that dies of an exception would make Spark's handler end the executor.
    Thread.UncaughtExceptionHandler previous = Thread.getDefaultUncaughtExceptionHandler();
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, error) -> {
          if (error instanceof Expected) {
            return;
          }
          if (previous != null) {
            previous.uncaughtException(thread, error);
          } else {
            // As the JVM does when it has no handler.
            System.err.print("Exception in thread \"" + thread.getName() + "\" ");
            error.printStackTrace(System.err);
          }
        });
    CallbackClasses.shareWithSystemLoader();
    try {
      NativeEnvironment.prepare();
      JniLoader.ensureLoaded();
    } catch (LinkageError e) {
      throw new UnsupportedOperationException(
          "Lance's native library does not load on %s %s. It runs on Linux x86-64, Linux aarch64 and macOS aarch64."
              .formatted(System.getProperty("os.name"), System.getProperty("os.arch")),
          e);
    }
    return new RootAllocator();
  }
}
