package dev.sparklance.spark;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.commons.io.input.ClassLoaderObjectInputStream;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/** Carries a value between driver and executor as bytes, since Kryo cannot rebuild a record. */
public final class Shipped implements WriterCommitMessage {
  private static final long serialVersionUID = 1;

  private final byte[] bytes;

  public Shipped(Serializable value) {
    bytes = SerializationUtils.serialize(value);
  }

  /** The values that tasks returned. After a failed job, some messages are null. */
  public static <T> List<T> openAll(@Nullable WriterCommitMessage[] messages, Class<T> type) {
    return Arrays.stream(messages)
        .filter(Objects::nonNull)
        .map(message -> type.cast(((Shipped) message).open()))
        .toList();
  }

  public Object open() {
    ClassLoader loader = Shipped.class.getClassLoader();
    try (var in = new ClassLoaderObjectInputStream(loader, new ByteArrayInputStream(bytes))) {
      return in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("Driver and executors run different spark-lance jars", e);
    }
  }
}
