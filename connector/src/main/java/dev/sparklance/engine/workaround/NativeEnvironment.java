package dev.sparklance.engine.workaround;

import dev.sparklance.spark.Cluster;
import dev.sparklance.storage.ProcessEnvironment;

/** The settings that lance-core takes only from the process's environment, once. */
public final class NativeEnvironment {
  /** With one thread, a piece of work that waits for another never ends. */
  private static final int LEAST_CPU_THREADS = 2;

  private NativeEnvironment() {}

  /** Must run before lance-core's library loads. */
  public static void prepare() {
    // lance-core would size its pool by the machine, less two, and each scan decodes as many
    // batches ahead as the pool has threads.
    ProcessEnvironment.setDefault(
        "LANCE_CPU_THREADS", String.valueOf(Math.max(LEAST_CPU_THREADS, Cluster.coresOfThisJvm())));
    // A full-text index's encoder holds a thread of the CPU pool while its queue is full, and the
    // writer that empties the queue needs that pool. This one takes the 2^25 words of any part.
    ProcessEnvironment.set("LANCE_FTS_WRITE_QUEUE_SIZE", "32768");
    ProcessEnvironment.set("LANCE_FTS_POSTING_BATCH_ROWS", "1024");
    // A sort that may spill shares 100 MB with all others, and often fails. SortRun bounds ours.
    ProcessEnvironment.set("LANCE_BYPASS_SPILLING", "true");
    // Its JNI library would warn each time that one of its own threads lets go of a hook.
    ProcessEnvironment.setDefault("LANCE_LOG", "warn,jni::wrapper::objects::global_ref=error");
    // The statistics of a vector index would spell out its centroids. Unset, lance-core warns.
    ProcessEnvironment.set("LANCE_INCLUDE_VECTOR_CENTROIDS", "false");
  }
}
