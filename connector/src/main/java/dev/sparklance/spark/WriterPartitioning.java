package dev.sparklance.spark;

import dev.sparklance.error.Refusal;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.connector.expressions.Transform;
import scala.collection.immutable.Seq;

/**
 * Finds the {@code partitionBy} or {@code clusterBy} of a {@code save}. In the modes append and
 * overwrite, Spark gives it to no connector, but asks the table for its own and fails unless they
 * are equal. A new table has none, so it reads the answer from the writer that is asking.
 */
public final class WriterPartitioning {

  private static final String CHECK = "checkPartitioningMatchesV2Table";
  private static final int NEAREST_FRAMES = 8;

  private WriterPartitioning() {}

  /** Call it from {@code Table.partitioning}. Nothing unless that is being asked for this check. */
  public static Optional<Transform[]> find() {
    if (!StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .limit(NEAREST_FRAMES)
                    .anyMatch(frame -> frame.getMethodName().equals(CHECK)))) {
      return Optional.empty();
    }
    try {
      Seq<?> transforms =
          (Seq<?>) MethodUtils.invokeMethod(callingWriter(), true, "partitioningAsV2");
      return Optional.of(Scala.list(transforms).toArray(Transform[]::new));
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw Refusal.unsupported(
              "This JVM hides partitionBy from the connector. Create the table with the default"
                  + " save mode or with CREATE TABLE, and then leave partitionBy out.")
          .causedBy(e);
    }
  }

  /**
   * Only the JDK's own kind of stack frame shows its variables. Spark opens java.lang when it
   * starts.
   */
  private static Object callingWriter() throws ReflectiveOperationException {
    Class<?> liveFrame = Class.forName("java.lang.LiveStackFrame");
    Method walker = liveFrame.getMethod("getStackWalker");
    Method locals = liveFrame.getMethod("getLocals");
    AccessibleObject.setAccessible(new Method[] {walker, locals}, true);
    List<StackWalker.StackFrame> callers =
        ((StackWalker) walker.invoke(null))
            .walk(
                frames ->
                    frames
                        .filter(frame -> frame.getClassName().endsWith(".DataFrameWriter"))
                        .toList());
    for (StackWalker.StackFrame frame : callers) {
      for (Object variable : (Object[]) locals.invoke(frame)) {
        if (variable instanceof DataFrameWriter) {
          return variable;
        }
      }
    }
    throw new IllegalStateException("No DataFrameWriter is on the stack");
  }
}
